-- The prices of a JSON list of products, for each kind of rider and way to pay.
SELECT fare_product_id, amount, currency, fare_product_name,
       coalesce(rider_category_name, p.rider_category_id) AS rider_category,
       p.rider_category_id IS NULL OR is_default_fare_category IS 1 AS is_default_rider,
       coalesce(fare_media_name, p.fare_media_id) AS fare_medium
FROM gtfs_fare_products AS p
LEFT JOIN gtfs_rider_categories USING (rider_category_id)
LEFT JOIN gtfs_fare_media USING (fare_media_id)
WHERE fare_product_id IN (SELECT value FROM json_each(:product_ids))
ORDER BY product_no;
