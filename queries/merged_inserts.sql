-- How many rows had the inserts that were merged in the last minutes? The server keeps their parts for a while.
-- Columns: the part's name, rows.
SELECT name, rows
FROM system.parts
WHERE database = {database:String} AND table = {name:String} AND NOT active AND rows > 0
