-- A draft's terms, or those that an older format has no columns for. A temporary table hides the file's of the same name.
CREATE TEMP TABLE {table} AS
{rows};
