-- attempts: task=attempts side=delivery_log spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = the query's ID
-- _wh_list_0c8d2fdf0b0f4603 = (7, 11)
WITH event_id AS _wh_id,
  toUnixTimestamp64Milli(attempted_at) AS _wh_occurred,
  toUInt64(status_version) AS _wh_version,
  toString(http_status) AS _wh_http_status,
  error AS _wh_error
SELECT _wh_id, _wh_occurred, _wh_version, substring(_wh_http_status, 1, 2000), substring(_wh_error, 1, 2000)
 FROM dwh.delivery_log
 WHERE attempted_at >= toDateTime64({wh0:Int64}, 3, 'UTC')
 AND cityHash64(_wh_id) IN _wh_list_0c8d2fdf0b0f4603
 AND NOT ignore({wh1:String}, 1, attempted_at);

-- log's activity: task=coverage side=delivery_log spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = the query's ID
WITH toUnixTimestamp64Milli(attempted_at) AS _wh_occurred
SELECT toInt32(least(intDiv(greatest(intDiv(_wh_occurred, 1000) - {wh0:Int64}, 0), 60), 90)), count(), toInt64(min(intDiv(_wh_occurred, 1000))), toInt64(max(intDiv(_wh_occurred, 1000)))
 FROM dwh.delivery_log
 WHERE attempted_at >= toDateTime64({wh0:Int64}, 3, 'UTC')
 AND NOT ignore({wh1:String}, 1, attempted_at)
 GROUP BY toInt32(least(intDiv(greatest(intDiv(_wh_occurred, 1000) - {wh0:Int64}, 0), 60), 90));

-- sender's activity: task=coverage side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
WITH toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded
SELECT toInt32(least(intDiv(greatest(if(_wh_recorded != 0, intDiv(_wh_recorded, 1000), _wh_occurred) - {wh0:Int64}, 0), 60), 90)), count(), toInt64(min(if(_wh_recorded != 0, intDiv(_wh_recorded, 1000), _wh_occurred))), toInt64(max(if(_wh_recorded != 0, intDiv(_wh_recorded, 1000), _wh_occurred)))
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY toInt32(least(intDiv(greatest(if(_wh_recorded != 0, intDiv(_wh_recorded, 1000), _wh_occurred) - {wh0:Int64}, 0), 60), 90));

-- delivered keys: task=coverage side=receiver spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
WITH event_id AS _wh_id,
  cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded
SELECT cityHash64(_wh_id)
 FROM dwh.receiver
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 1, occurred_at)
 ORDER BY _wh_key LIMIT 50;

-- attempts counted: task=coverage side=delivery_log spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = the query's ID
-- _wh_list_0c8d2fdf0b0f4603 = (7, 11)
WITH event_id AS _wh_id
SELECT count()
 FROM dwh.delivery_log
 WHERE attempted_at >= toDateTime64({wh0:Int64}, 3, 'UTC')
 AND cityHash64(_wh_id) IN _wh_list_0c8d2fdf0b0f4603
 AND NOT ignore({wh1:String}, 1, attempted_at);

-- log sampled: task=sample side=delivery_log spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = the query's ID
-- _wh_list_0c8d2fdf0b0f4603 = (7, 11)
WITH event_id AS _wh_id,
  toUnixTimestamp64Milli(attempted_at) AS _wh_occurred,
  toUInt64(status_version) AS _wh_version,
  toString(http_status) AS _wh_http_status,
  error AS _wh_error
SELECT countIf(NOT ignore(_wh_id, _wh_occurred, _wh_version, substring(_wh_http_status, 1, 2000), substring(_wh_error, 1, 2000)))
 FROM dwh.delivery_log
 WHERE attempted_at >= toDateTime64({wh0:Int64}, 3, 'UTC') AND attempted_at < toDateTime64({wh1:Int64}, 3, 'UTC')
 AND cityHash64(_wh_id) IN _wh_list_0c8d2fdf0b0f4603
 AND NOT ignore({wh2:String}, 1, attempted_at);

-- trace of a click: task=trace side=sender spread=false no_projections=false
-- wh0 = "0190A1B2-C3D4-7E5F-8A9B-0C1D2E3F4A5B"
-- wh1 = "0190A1B2-c3d4-7e5f-8a9b-0c1d2e3f4a5b"
-- wh2 = "0190a1b2-c3d4-7e5f-8a9b-0c1d2e3f4a5b"
-- wh3 = the query's ID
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
SELECT _wh_key, _wh_id, _wh_occurred, _wh_recorded, _wh_version, if(_wh_priced, toString(_wh_amount), ''), _wh_status, _wh_currency, _wh_event_type, _wh_geo, _wh_sender_id, _wh_campaign, _wh_click_id, _wh_payload_hash, _wh_hash, CAST(_wh_by_payload AS UInt64) AS _wh_match_0, CAST(_wh_by_click AS UInt64) AS _wh_match_1, CAST(_wh_by_spelling AS UInt64) AS _wh_match_2, CAST(_wh_by_content AS UInt64) AS _wh_match_3, CAST(_wh_by_merge_key AS UInt64) AS _wh_match_4, toUInt8(1)
 FROM dwh.sender
 WHERE click_id IN ({wh0:String}, {wh1:String}, {wh2:String}) AND _wh_click_id IN ({wh0:String}, {wh1:String}, {wh2:String})
 AND NOT ignore({wh3:String}, 1, occurred_at)
 LIMIT 20001;

-- trace with no ID: task=trace side=receiver spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 31536000
-- wh3 = 4102444800
-- wh4 = the query's ID
-- _wh_list_6e87a2e94a983e18 = (5)
-- _wh_list_72e876eafaffdaf5 = (6)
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
  (NOT _wh_keyed OR length(event_id) <= 9 AND lower(event_id) IN ('', '-', 'null', 'none', 'nil', 'nan', 'n/a', 'undefined', 'unknown', '0', '-1') OR reinterpretAsUInt8(event_id) IN (36, 123, 37, 91, 35, 95) AND match(event_id, '^(?:\\$?\\{\\{?[A-Za-z_][\\w. -]{0,28}\\}\\}?|%7[Bb]\\w{1,29}%7[Dd]|\\[[A-Za-z_]\\w{0,28}\\]|#\\w{1,29}#|__\\w{1,29}__|%\\w{1,29}%)$')) AS _wh_lacks_id,
  if(_wh_lacks_id, cityHash64(_wh_occurred, _wh_amount, cityHash64(_wh_event_type), cityHash64(_wh_payload_hash)), 0) AS _wh_by_content,
  toUInt64(0) AS _wh_by_merge_key
SELECT _wh_key, _wh_id, _wh_occurred, _wh_recorded, _wh_version, if(_wh_priced, toString(_wh_amount), ''), _wh_status, _wh_currency, _wh_event_type, _wh_geo, _wh_sender_id, _wh_campaign, _wh_click_id, _wh_payload_hash, _wh_hash, CAST(_wh_by_payload AS UInt64) AS _wh_match_0, CAST(_wh_by_click AS UInt64) AS _wh_match_1, CAST(_wh_by_spelling AS UInt64) AS _wh_match_2, CAST(_wh_by_content AS UInt64) AS _wh_match_3, CAST(_wh_by_merge_key AS UInt64) AS _wh_match_4, toUInt8(1)
 FROM dwh.receiver
 WHERE NOT _wh_keyed AND (_wh_by_click IN _wh_list_6e87a2e94a983e18 OR _wh_by_content IN _wh_list_72e876eafaffdaf5)
 AND (occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC') OR occurred_at < toDateTime({wh2:Int64}, 'UTC') OR occurred_at >= toDateTime({wh3:Int64}, 'UTC'))
 AND NOT ignore({wh4:String}, 1, occurred_at)
 LIMIT 20001;

-- trace of attempts: task=trace side=delivery_log spread=false no_projections=false
-- wh0 = "a|1"
-- wh1 = "it's|2"
-- wh2 = 1772409600
-- wh3 = 1772496000
-- wh4 = the query's ID
WITH event_id AS _wh_id,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toUnixTimestamp64Milli(attempted_at) AS _wh_occurred,
  toUInt64(status_version) AS _wh_version,
  toString(http_status) AS _wh_http_status,
  error AS _wh_error
SELECT _wh_id, _wh_occurred, _wh_version, substring(_wh_http_status, 1, 2000), substring(_wh_error, 1, 2000)
 FROM dwh.delivery_log
 WHERE event_id IN ({wh0:String}, {wh1:String}) AND _wh_id IN ({wh0:String}, {wh1:String}) AND _wh_keyed
 AND attempted_at >= toDateTime64({wh2:Int64}, 3, 'UTC') AND attempted_at < toDateTime64({wh3:Int64}, 3, 'UTC')
 AND NOT ignore({wh4:String}, 1, attempted_at)
 LIMIT 20001;

-- trace of later attempts: task=trace side=delivery_log spread=false no_projections=false
-- wh0 = "a|1"
-- wh1 = "it's|2"
-- wh2 = 1772409600
-- wh3 = the query's ID
WITH event_id AS _wh_id,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toUnixTimestamp64Milli(attempted_at) AS _wh_occurred,
  toUInt64(status_version) AS _wh_version,
  toString(http_status) AS _wh_http_status,
  error AS _wh_error
SELECT _wh_id, _wh_occurred, _wh_version, substring(_wh_http_status, 1, 2000), substring(_wh_error, 1, 2000)
 FROM dwh.delivery_log
 WHERE event_id IN ({wh0:String}, {wh1:String}) AND _wh_id IN ({wh0:String}, {wh1:String}) AND _wh_keyed
 AND attempted_at >= toDateTime64({wh2:Int64}, 3, 'UTC')
 AND NOT ignore({wh3:String}, 1, attempted_at)
 LIMIT 20001;

-- sent now: task=last_look side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 31536000
-- wh3 = 4102444800
-- wh4 = the query's ID
-- _wh_list_0511dbba015bdaa7 = (193652015817819976, 5613502431673501943)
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
SELECT _wh_key, _wh_id, _wh_occurred, _wh_recorded, _wh_version, if(_wh_priced, toString(_wh_amount), ''), _wh_status, _wh_currency, _wh_event_type, _wh_geo, _wh_sender_id, _wh_campaign, _wh_click_id, _wh_payload_hash, _wh_hash, CAST(_wh_by_payload AS UInt64) AS _wh_match_0, CAST(_wh_by_click AS UInt64) AS _wh_match_1, CAST(_wh_by_spelling AS UInt64) AS _wh_match_2, CAST(_wh_by_content AS UInt64) AS _wh_match_3, CAST(_wh_by_merge_key AS UInt64) AS _wh_match_4, toUInt8(1), event_id AS _wh_own_0, ifNull(toString((lower(geo) -- why
)), '') AS _wh_own_1
 FROM dwh.sender
 PREWHERE cityHash64(_wh_id) IN _wh_list_0511dbba015bdaa7 AND NOT ignore({wh4:String}, 1)
 WHERE _wh_keyed
 AND (occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC') OR occurred_at < toDateTime({wh2:Int64}, 'UTC') OR occurred_at >= toDateTime({wh3:Int64}, 'UTC'))
 AND NOT ignore({wh4:String}, 1);

-- received now: task=last_look side=receiver spread=false no_projections=false
-- wh0 = the query's ID
-- _wh_list_0511dbba015bdaa7 = (193652015817819976, 5613502431673501943)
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
  (NOT _wh_keyed OR length(event_id) <= 9 AND lower(event_id) IN ('', '-', 'null', 'none', 'nil', 'nan', 'n/a', 'undefined', 'unknown', '0', '-1') OR reinterpretAsUInt8(event_id) IN (36, 123, 37, 91, 35, 95) AND match(event_id, '^(?:\\$?\\{\\{?[A-Za-z_][\\w. -]{0,28}\\}\\}?|%7[Bb]\\w{1,29}%7[Dd]|\\[[A-Za-z_]\\w{0,28}\\]|#\\w{1,29}#|__\\w{1,29}__|%\\w{1,29}%)$')) AS _wh_lacks_id,
  if(_wh_lacks_id, cityHash64(_wh_occurred, _wh_amount, cityHash64(_wh_event_type), cityHash64(_wh_payload_hash)), 0) AS _wh_by_content,
  toUInt64(0) AS _wh_by_merge_key
SELECT _wh_key, _wh_id, _wh_occurred, _wh_recorded, _wh_version, if(_wh_priced, toString(_wh_amount), ''), _wh_status, _wh_currency, _wh_event_type, _wh_geo, _wh_sender_id, _wh_campaign, _wh_click_id, _wh_payload_hash, _wh_hash, CAST(_wh_by_payload AS UInt64) AS _wh_match_0, CAST(_wh_by_click AS UInt64) AS _wh_match_1, CAST(_wh_by_spelling AS UInt64) AS _wh_match_2, CAST(_wh_by_content AS UInt64) AS _wh_match_3, CAST(_wh_by_merge_key AS UInt64) AS _wh_match_4, toUInt8(1)
 FROM dwh.receiver
 PREWHERE cityHash64(_wh_id) IN _wh_list_0511dbba015bdaa7 AND NOT ignore({wh0:String}, 1)
 WHERE _wh_keyed
 AND NOT ignore({wh0:String}, 1);

-- newest: task=loading side=receiver spread=false no_projections=false
-- wh0 = 1772406000
-- wh1 = 4294967295
-- wh2 = 1772496000
-- wh3 = the query's ID
WITH toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded
SELECT toUInt64(greatest(max(if(_wh_recorded != 0, intDiv(_wh_recorded, 1000), _wh_occurred)), 0))
 FROM dwh.receiver
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND if(_wh_recorded != 0, intDiv(_wh_recorded, 1000), _wh_occurred) <= {wh2:Int64}
 AND NOT ignore({wh3:String}, 1, occurred_at);

-- sent during: task=loading side=sender spread=false no_projections=false
-- wh0 = 1772406000
-- wh1 = 1772499600
-- wh2 = 1772409600
-- wh3 = 1772496000
-- wh4 = the query's ID
WITH toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded
SELECT count()
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND if(_wh_recorded != 0, intDiv(_wh_recorded, 1000), _wh_occurred) >= {wh2:Int64} AND if(_wh_recorded != 0, intDiv(_wh_recorded, 1000), _wh_occurred) < {wh3:Int64}
 AND NOT ignore({wh4:String}, 1, occurred_at);

