-- What became of every snapshot, trip update and ping.
SELECT 'each kind of item' AS part, item, fate, sum(item_count) AS item_count
FROM archive_items
GROUP BY item, fate
ORDER BY item DESC, fate <> 'used', item_count DESC, fate;
