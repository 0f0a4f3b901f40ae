-- arrival_uncertainty(row_id)
(SELECT uncertainty_s FROM stop_visits WHERE visit_id BETWEEN {row_id} * 10000000 AND {row_id} * 10000000 + 9999999 ORDER BY visit_id DESC)
