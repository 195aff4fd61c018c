-- How many rows had the inserts since a time? Not every server keeps this log.
-- Columns: the part's name, rows.
SELECT part_name, rows
FROM system.part_log
WHERE event_date >= toDate(toDateTime({since:Int64})) - 1 AND event_time >= toDateTime({since:Int64})
  AND database = {database:String} AND table = {name:String} AND event_type IN ('NewPart', 'DownloadPart') AND error = 0
LIMIT 100000
