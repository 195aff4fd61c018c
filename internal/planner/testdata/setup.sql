-- tables: task=inspect side= spread=false no_projections=false
-- database = "dwh"
-- name = ""
-- databases = ""
-- names = "^a"
SELECT database, name, engine, engine_full, sorting_key, primary_key, create_table_query, as_select, toString(uuid)
FROM system.tables
WHERE ({databases:String} = '' AND database = if({database:String} = '', currentDatabase(), {database:String})
    OR {databases:String} != '' AND match(database, {databases:String}))
  AND ({names:String} = '' AND name = {name:String} OR {names:String} != '' AND match(name, {names:String}))
ORDER BY database, name;

-- table names: task=inspect side= spread=false no_projections=false
SELECT concat(database, '.', name)
FROM system.tables
WHERE database NOT IN ('system', 'information_schema', 'INFORMATION_SCHEMA')
LIMIT 5000;

-- columns: task=inspect side= spread=false no_projections=false
-- database = "dwh"
-- name = "sender"
SELECT name, type
FROM system.columns
WHERE database = {database:String} AND table = {name:String} AND default_kind != 'EPHEMERAL';

-- describe: task=inspect side= spread=false no_projections=false
DESCRIBE (SELECT (a + 1) AS _wh_value FROM dwh.sender WHERE NOT ignore(_wh_value));

-- digits: task=inspect side= spread=false no_projections=false
SELECT toUInt64(ifNull(if(min(_wh_digits) = max(_wh_digits), max(_wh_digits), 0), 0)) FROM (
SELECT length(toString(toInt128(ts))) AS _wh_digits FROM dwh.sender WHERE ts > 0 AND ts < 1e19 LIMIT 1000);

-- estimate: task=sample side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = the query's ID
EXPLAIN ESTIMATE WITH cityHash64(event_id) AS _wh_key,
  toInt64(occurred_at) AS _wh_occurred
SELECT _wh_occurred, _wh_key
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT ignore({wh2:String}, 1, occurred_at);

-- sample's counts: task=sample side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = the query's ID
WITH side AS (
WITH notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred
SELECT _wh_occurred AS _wh_second, _wh_keyed AS _wh_identified
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT ignore({wh2:String}, 1, occurred_at)
 LIMIT 100
)
SELECT count(), countIf(NOT _wh_identified), toUInt64(max(_wh_second))
FROM side;

-- sample of null times: task=sample side=sender spread=false no_projections=false
-- wh0 = 0
-- wh1 = the query's ID
WITH side AS (
WITH notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred
SELECT _wh_occurred AS _wh_second, _wh_keyed AS _wh_identified
 FROM dwh.sender
 WHERE occurred_at = toDateTime({wh0:Int64}, 'UTC')
 AND NOT ignore({wh1:String}, 1, occurred_at)
 LIMIT 100
)
SELECT count(), countIf(NOT _wh_identified), toUInt64(max(_wh_second))
FROM side;

-- sample: task=sample side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = the query's ID
WITH event_id AS _wh_id,
  cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  toString(sender_id) AS _wh_sender_id,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  1 AS _wh_priced,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash,
  (cityHash64(lower(_wh_payload_hash)) * (notEmpty(payload_hash))) AS _wh_by_payload,
  (cityHash64(lower(_wh_click_id)) * (notEmpty(click_id))) AS _wh_by_click,
  replaceAll(lower(trim(BOTH ' \t\r\n"\'{}' FROM event_id)), '-', '') AS _wh_bare_id_0,
  (cityHash64(trim(LEADING '0' FROM if(endsWith(_wh_bare_id_0, '0') AND position(_wh_bare_id_0, '.') > 0, replaceRegexpOne(_wh_bare_id_0, '\\.0+$', ''), _wh_bare_id_0))) * (_wh_keyed)) AS _wh_by_spelling,
  cityHash64(_wh_occurred, _wh_amount, cityHash64(_wh_event_type), cityHash64(_wh_payload_hash)) AS _wh_by_content,
  toUInt64(0) AS _wh_by_merge_key
SELECT cityHash64(trim(LEADING '0' FROM replaceAll(lower(trim(BOTH ' \t\r\n' FROM event_id)), '-', ''))), _wh_id, _wh_occurred, _wh_recorded, _wh_version, if(_wh_priced, toString(_wh_amount), ''), _wh_status, _wh_currency, _wh_event_type, _wh_geo, _wh_sender_id, _wh_campaign, _wh_click_id, _wh_payload_hash, _wh_hash, CAST(_wh_by_payload AS UInt64) AS _wh_match_0, CAST(_wh_by_click AS UInt64) AS _wh_match_1, CAST(_wh_by_spelling AS UInt64) AS _wh_match_2, CAST(_wh_by_content AS UInt64) AS _wh_match_3, CAST(_wh_by_merge_key AS UInt64) AS _wh_match_4, toUInt8(1)
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND _wh_keyed
 AND NOT ignore({wh2:String}, 1, occurred_at)
 ORDER BY cityHash64(trim(LEADING '0' FROM replaceAll(lower(trim(BOTH ' \t\r\n' FROM event_id)), '-', ''))) LIMIT 100;

-- keys by status: task=sample side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = the query's ID
WITH notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed
SELECT arrayJoin(groupArraySample(50, 1)(cityHash64(trim(LEADING '0' FROM replaceAll(lower(trim(BOTH ' \t\r\n' FROM event_id)), '-', '')))))
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND _wh_keyed
 AND NOT ignore({wh2:String}, 1, occurred_at)
 GROUP BY status LIMIT 2000;

-- rows by loose key: task=sample side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = the query's ID
-- _wh_list_0c8d2fdf0b0f4603 = (7, 11)
WITH event_id AS _wh_id,
  cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  toString(sender_id) AS _wh_sender_id,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  1 AS _wh_priced,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash,
  (cityHash64(lower(_wh_payload_hash)) * (notEmpty(payload_hash))) AS _wh_by_payload,
  (cityHash64(lower(_wh_click_id)) * (notEmpty(click_id))) AS _wh_by_click,
  replaceAll(lower(trim(BOTH ' \t\r\n"\'{}' FROM event_id)), '-', '') AS _wh_bare_id_0,
  (cityHash64(trim(LEADING '0' FROM if(endsWith(_wh_bare_id_0, '0') AND position(_wh_bare_id_0, '.') > 0, replaceRegexpOne(_wh_bare_id_0, '\\.0+$', ''), _wh_bare_id_0))) * (_wh_keyed)) AS _wh_by_spelling,
  cityHash64(_wh_occurred, _wh_amount, cityHash64(_wh_event_type), cityHash64(_wh_payload_hash)) AS _wh_by_content,
  toUInt64(0) AS _wh_by_merge_key
SELECT cityHash64(trim(LEADING '0' FROM replaceAll(lower(trim(BOTH ' \t\r\n' FROM event_id)), '-', ''))), _wh_id, _wh_occurred, _wh_recorded, _wh_version, if(_wh_priced, toString(_wh_amount), ''), _wh_status, _wh_currency, _wh_event_type, _wh_geo, _wh_sender_id, _wh_campaign, _wh_click_id, _wh_payload_hash, _wh_hash, CAST(_wh_by_payload AS UInt64) AS _wh_match_0, CAST(_wh_by_click AS UInt64) AS _wh_match_1, CAST(_wh_by_spelling AS UInt64) AS _wh_match_2, CAST(_wh_by_content AS UInt64) AS _wh_match_3, CAST(_wh_by_merge_key AS UInt64) AS _wh_match_4, toUInt8(1), ifNull(toString(partner), '') AS _wh_own_0, ifNull(toString(`from`), '') AS _wh_own_1
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND _wh_keyed
 AND cityHash64(trim(LEADING '0' FROM replaceAll(lower(trim(BOTH ' \t\r\n' FROM event_id)), '-', ''))) IN _wh_list_0c8d2fdf0b0f4603
 AND NOT ignore({wh2:String}, 1, occurred_at)
 LIMIT 100;

-- keys by column: task=sample side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = the query's ID
-- _wh_list_0c8d2fdf0b0f4603 = (7, 11)
SELECT uniqExactIf(cityHash64(ifNull(toString(txid), '')), cityHash64(ifNull(toString(txid), '')) IN _wh_list_0c8d2fdf0b0f4603), uniqExactIf(cityHash64(ifNull(toString(`order id`), '')), cityHash64(ifNull(toString(`order id`), '')) IN _wh_list_0c8d2fdf0b0f4603)
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT ignore({wh2:String}, 1, occurred_at);

