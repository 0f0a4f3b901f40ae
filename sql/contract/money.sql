-- money(minor): minor units as a decimal, or NULL. The division only writes in the point.
iif(({minor}) IS NULL, NULL, printf(format, ({minor}) / unit))
