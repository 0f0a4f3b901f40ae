-- minutes(seconds): minutes to one decimal.
{rounded({seconds}, 6)} / 10.0
