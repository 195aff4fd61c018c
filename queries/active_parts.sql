-- Which parts hold this table's rows?
-- Columns: name, rows, the start of its files' hash, when the table's TTL is first due in it or 0.
SELECT name, rows, substring(hash_of_all_files, 1, 12), toInt64(delete_ttl_info_min)
FROM system.parts
WHERE database = {database:String} AND table = {name:String} AND active
