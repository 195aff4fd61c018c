-- What kind of table is this?
-- Columns: database, engine, the engine with its arguments, the sorting key and the part of it that is indexed.
-- No row if the user cannot see it.
SELECT database, engine, engine_full, sorting_key, primary_key
FROM system.tables
WHERE database = if({database:String} = '', currentDatabase(), {database:String}) AND name = {name:String}
