-- Is this the table that was seen before, on the same server?
-- Columns: the CREATE statement, what else its rows depend on, when the statement was last written,
-- the server, when it started, its time, and whether the profile adds FINAL to every query.
SELECT create_table_query, concat(toString(uuid), ' ', version(), ' ', timezone()), toInt64(metadata_modification_time),
  toString(serverUUID()), toInt64(now()) - toInt64(uptime()), toInt64(now()), toBool(getSetting('final'))
FROM system.tables
WHERE database = {database:String} AND name = {name:String}
