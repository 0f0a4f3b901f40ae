-- past(from_s, to_s): how many trips arrived so long after the sealed threshold.
count(*) FILTER (WHERE past_threshold_s BETWEEN {from_s} AND {to_s})
