-- null times: task=timeless side=sender spread=false no_projections=false
-- wh0 = 0
-- wh1 = the query's ID
SELECT count()
 FROM dwh.sender
 WHERE occurred_at = toDateTime({wh0:Int64}, 'UTC')
 AND NOT ignore({wh1:String}, 1, occurred_at);

-- cardinality: task=variety side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = the query's ID
WITH side AS (
WITH toUInt64(status_version) AS _wh_version,
  event_type AS _wh_event_type
SELECT _wh_event_type AS _wh_type, _wh_version AS _wh_bits
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT ignore({wh2:String}, 1, occurred_at)
 LIMIT 8000
)
SELECT count(), uniqExact(_wh_type), uniqExact(_wh_bits)
FROM side;

-- delay: task=delay side=sender spread=false no_projections=false
-- wh0 = 1772503200000
-- wh1 = 1772409600
-- wh2 = 1772496000
-- wh3 = the query's ID
WITH toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded
SELECT count(), countIf(_wh_recorded != 0), arrayMap(x -> toFloat64(x) / 1000, quantilesBFloat16If(0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 0.999)(_wh_recorded - _wh_occurred * 1000, _wh_recorded != 0)), toFloat64(maxIf(_wh_recorded - _wh_occurred * 1000, _wh_recorded != 0)) / 1000, max(if(_wh_recorded <= {wh0:Int64}, _wh_recorded, 0))
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh1:Int64}, 'UTC') AND occurred_at < toDateTime({wh2:Int64}, 'UTC')
 AND NOT ignore({wh3:String}, 1, occurred_at);

-- latest stored: task=delay side=sender spread=false no_projections=false
-- wh0 = 1772503200000
-- wh1 = 1772409600
-- wh2 = 1772496000
-- wh3 = the query's ID
WITH toUnixTimestamp64Milli(recorded_at) AS _wh_recorded
SELECT max(if(_wh_recorded <= {wh0:Int64}, _wh_recorded, 0))
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh1:Int64}, 'UTC') AND occurred_at < toDateTime({wh2:Int64}, 'UTC')
 AND NOT ignore({wh3:String}, 1, occurred_at);

-- stored rows: task=seek side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
SELECT count()
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC');

-- daily delay: task=watermark side=receiver spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = the query's ID
WITH side AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded
SELECT intDiv(min(_wh_occurred) - {wh0:Int64}, 86400) AS _wh_day, argMin(_wh_recorded - _wh_occurred * 1000, _wh_recorded) / 1000 AS _wh_delay
 FROM dwh.receiver
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND _wh_recorded != 0
 AND _wh_keyed
 AND _wh_key % 8 = 0
 AND NOT ignore({wh2:String}, 1, occurred_at)
 GROUP BY _wh_key LIMIT 2000000
)
SELECT toFloat64(quantileExact(0.99)(_wh_delay))
FROM side
GROUP BY _wh_day;

-- receiver's writes: task=watermark side=receiver spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772416800
-- wh2 = 1772410068
-- wh3 = 1772413350
-- wh4 = 1772413818
-- wh5 = the query's ID
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status
SELECT _wh_key, min(_wh_occurred), min(_wh_recorded), max(_wh_recorded), count(), argMin(_wh_version, _wh_recorded), argMin(substring(_wh_status, 1, 100), _wh_recorded)
 FROM dwh.receiver
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND _wh_recorded != 0
 AND _wh_keyed
 AND indexHint((occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh2:Int64}, 'UTC') OR occurred_at >= toDateTime({wh3:Int64}, 'UTC') AND occurred_at < toDateTime({wh4:Int64}, 'UTC')))
 AND (_wh_occurred - {wh0:Int64}) % 3750 < 468
 AND NOT ignore({wh5:String}, 1, occurred_at)
 GROUP BY _wh_key LIMIT 100000;

-- sender's writes: task=watermark side=sender spread=false no_projections=false
-- wh0 = 1772406000
-- wh1 = 1772420400
-- wh2 = 1772409600
-- wh3 = 1772410068
-- wh4 = 1772413350
-- wh5 = 1772413818
-- wh6 = the query's ID
-- _wh_list_0c8d2fdf0b0f4603 = (7, 11)
WITH cityHash64(event_id) AS _wh_key,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status
SELECT _wh_key, min(_wh_occurred), min(_wh_recorded), max(_wh_recorded), count(), argMin(_wh_version, _wh_recorded), argMin(substring(_wh_status, 1, 100), _wh_recorded)
 FROM dwh.sender
 PREWHERE _wh_key IN _wh_list_0c8d2fdf0b0f4603 AND NOT ignore({wh6:String}, 1)
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND _wh_recorded != 0
 AND indexHint((occurred_at >= toDateTime({wh2:Int64}, 'UTC') AND occurred_at < toDateTime({wh3:Int64}, 'UTC') OR occurred_at >= toDateTime({wh4:Int64}, 'UTC') AND occurred_at < toDateTime({wh5:Int64}, 'UTC')))
 AND NOT ignore({wh6:String}, 1)
 GROUP BY _wh_key LIMIT 100000;

-- totals: task=totals side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash
SELECT toInt32(intDiv(min(_wh_occurred) - {wh0:Int64}, toInt64(3600))), any(_wh_event_type), any(_wh_version), any(_wh_currency), cityHash64(any(_wh_currency)), count(), sum(_wh_hash), toString(sum(toInt128(_wh_amount))), countIf(_wh_keyed), countIf(notEmpty(click_id)), min(_wh_occurred), max(_wh_occurred)
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600)) + cityHash64(_wh_event_type) + 3 * cityHash64(_wh_currency) + _wh_version * 11400714819323198485 LIMIT 500001;

-- totals of scattered hours: task=totals side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772643600
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
-- _wh_list_407432e56633d568 = (0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 42, 44, 46, 48, 50, 52, 54, 56, 58, 60, 62, 64)
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash
SELECT toInt32(intDiv(min(_wh_occurred) - {wh0:Int64}, toInt64(3600))), '', toUInt64(0), any(_wh_currency), cityHash64(any(_wh_currency)), count(), sum(_wh_hash), toString(sum(toInt128(_wh_amount))), countIf(_wh_keyed), countIf(notEmpty(click_id)), min(_wh_occurred), max(_wh_occurred)
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND toInt32(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600))) IN _wh_list_407432e56633d568
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600)) + 3 * cityHash64(_wh_currency) LIMIT 500001;

-- rows with no ID: task=unkeyed side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = "DE"
-- wh3 = "FR"
-- wh4 = 1772499540000
-- wh5 = 1772503200000
-- wh6 = the query's ID
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash
SELECT toInt32(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600))), _wh_event_type, _wh_geo, _wh_currency, count(), sum(_wh_hash), toString(sum(toInt128(_wh_amount))), min(_wh_occurred), max(_wh_occurred)
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND _wh_geo IN ({wh2:String}, {wh3:String})
 AND NOT (_wh_recorded > {wh4:Int64} AND _wh_recorded <= {wh5:Int64})
 AND NOT _wh_keyed
 AND NOT ignore({wh6:String}, 1, occurred_at)
 GROUP BY toInt32(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600))), _wh_event_type, _wh_geo, _wh_currency;

-- cells: task=cells side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash
SELECT toInt32(any(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600)))), any(_wh_event_type), any(_wh_geo), count(), countIf(_wh_keyed), sum(_wh_hash)
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY cityHash64(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600)), cityHash64(_wh_event_type), cityHash64(_wh_geo)) LIMIT 101;

-- sources: task=sources side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772420400
-- wh2 = 1772427600
-- wh3 = 1772442000
-- wh4 = 1772445600
-- wh5 = 1772499540000
-- wh6 = 1772503200000
-- wh7 = the query's ID
-- _wh_list_f3b7b100c47f94ce = ((3, 'sale', 'DE'))
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  toString(status_version) AS _wh_status_version,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  toString(sender_id) AS _wh_sender_id,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash
SELECT toInt32(any(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600)))), any(_wh_sender_id), any(_wh_campaign), any(_wh_status_version), count(), countIf(_wh_keyed), sum(_wh_hash)
 FROM dwh.sender
 WHERE (occurred_at >= toDateTime({wh1:Int64}, 'UTC') AND occurred_at < toDateTime({wh2:Int64}, 'UTC') OR occurred_at >= toDateTime({wh3:Int64}, 'UTC') AND occurred_at < toDateTime({wh4:Int64}, 'UTC'))
 AND NOT (_wh_recorded > {wh5:Int64} AND _wh_recorded <= {wh6:Int64})
 AND (toInt32(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600))), _wh_event_type, _wh_geo) IN _wh_list_f3b7b100c47f94ce
 AND bitShiftRight(_wh_key, 32) % 4 = 1
 AND NOT ignore({wh7:String}, 1, occurred_at)
 GROUP BY cityHash64(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600)), cityHash64(_wh_sender_id), cityHash64(_wh_campaign), cityHash64(_wh_status_version)) LIMIT 101;

-- distinct keys: task=repeats side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
WITH side AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded
SELECT groupArray(_wh_key) AS _wh_keys
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY toUInt32(bitAnd(_wh_key, 1023))
)
SELECT toUInt64(sum(length(_wh_keys))), toUInt64(sum(arrayUniq(_wh_keys)))
FROM side;

-- repeats: task=repeats side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
WITH side AS (
WITH cityHash64(event_id) AS _wh_key,
  sipHash64(event_id) AS _wh_check,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version
SELECT groupArray(_wh_key) AS _wh_keys, groupArray(_wh_check) AS _wh_checks, groupArray(_wh_version) AS _wh_versions
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY toUInt32(bitAnd(_wh_key, 1023))
)
SELECT if(line = 1, bucket_rows, 0), if(line = 1, bucket_ids, 0), key
FROM (
    SELECT
        toUInt64(length(_wh_keys)) AS bucket_rows,
        toUInt64(arrayUniq(_wh_keys, _wh_checks)) AS bucket_ids,
        arrayPushFront(arrayFilter((k, nth) -> nth = 2, _wh_keys, arrayEnumerateUniq(_wh_keys, _wh_versions)), 0) AS lines
    FROM side
)
ARRAY JOIN lines AS key, arrayEnumerate(lines) AS line;

-- differing buckets: task=sieve side= spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
WITH sender AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  cityHash64(_wh_key, _wh_version) AS _wh_version_key
SELECT toUInt16(_wh_key) AS _wh_bucket, sum(_wh_version_key) AS _wh_keys
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY toUInt16(_wh_key)
),
receiver AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  cityHash64(_wh_key, _wh_version) AS _wh_version_key
SELECT toUInt16(_wh_key) AS _wh_bucket, sum(_wh_version_key) AS _wh_keys
 FROM dwh.receiver
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 2, occurred_at)
 GROUP BY toUInt16(_wh_key)
)
SELECT toUInt16(bucket)
FROM (
    SELECT _wh_bucket AS bucket, _wh_keys AS signed_keys FROM sender
    UNION ALL
    SELECT _wh_bucket AS bucket, bitNot(_wh_keys) + 1 AS signed_keys FROM receiver
)
GROUP BY bucket
HAVING sum(signed_keys) != 0;

-- anti-join by ID: task=anti_join side= spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
-- _wh_list_a45aa61888bf0841 = (7, 65535)
WITH sender AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  cityHash64(_wh_key, _wh_version) AS _wh_version_key
SELECT _wh_key, _wh_version_key AS _wh_placed
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND toUInt16(_wh_key) IN _wh_list_a45aa61888bf0841
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 1, occurred_at)
),
receiver AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  cityHash64(_wh_key, _wh_version) AS _wh_version_key
SELECT _wh_key, _wh_version_key AS _wh_placed
 FROM dwh.receiver
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND toUInt16(_wh_key) IN _wh_list_a45aa61888bf0841
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 2, occurred_at)
)
SELECT key, toUInt32(sum(tally)) AS sent, toUInt32(bitShiftRight(sum(tally), 32)) AS received
FROM (
    SELECT _wh_key AS key, toUInt64(1) AS tally, _wh_placed AS signed_hash FROM sender
    UNION ALL
    SELECT _wh_key AS key, toUInt64(4294967296) AS tally, bitNot(_wh_placed) + 1 AS signed_hash FROM receiver
)
GROUP BY key
HAVING sum(signed_hash) != 0 OR sent = 0 OR received = 0;

-- anti-join by version: task=anti_join side= spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
-- _wh_list_0c8d2fdf0b0f4603 = (7, 11)
WITH history AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status_version AS _wh_order,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash
SELECT CAST(_wh_key + toUInt64(toInt32(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600)))) * 11400714819323198485 + cityHash64(_wh_currency) AS UInt64) AS _wh_slot, _wh_order, _wh_key, toInt32(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600))) AS _wh_hour, _wh_hash, toInt128(_wh_amount) AS _wh_money, cityHash64(_wh_currency) AS _wh_currency_key, CAST(_wh_key IN _wh_list_0c8d2fdf0b0f4603 AS UInt8) AS _wh_repeated
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 1, occurred_at)
),
latest AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  status_version AS _wh_order,
  upper(currency) AS _wh_currency
SELECT CAST(_wh_key + toUInt64(toInt32(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600)))) * 11400714819323198485 + cityHash64(_wh_currency) AS UInt64) AS _wh_slot, _wh_order
 FROM dwh.receiver
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 2, occurred_at)
)
SELECT settled, if(settled, 0, key) AS suspect, hour, if(settled, currency_key, 0) AS settled_currency,
    toUInt64(sum(copies)), sum(hashes), toString(sum(amounts))
FROM (
    SELECT _wh_key AS key, _wh_hour AS hour,
        toUInt8(min(ifNull(latest_slot = _wh_slot AND _wh_order < latest_order AND NOT _wh_repeated, 0))) AS settled,
        any(_wh_currency_key) AS currency_key, count() AS copies, sum(_wh_hash) AS hashes, sum(_wh_money) AS amounts
    FROM (SELECT * FROM history UNION ALL SELECT * FROM history WHERE 0) AS unestimated
    ANY LEFT JOIN (SELECT _wh_slot AS latest_slot, _wh_order AS latest_order FROM latest) AS other ON _wh_slot = latest_slot
    WHERE NOT ifNull(latest_slot = _wh_slot AND _wh_order = latest_order, 0) OR _wh_repeated
    GROUP BY key, hour
)
GROUP BY settled, suspect, hour, settled_currency;

-- anti-join: task=anti_join side= spread=false no_projections=false
-- wh0 = 1772420400
-- wh1 = 1772427600
-- wh2 = 1772442000
-- wh3 = 1772445600
-- wh4 = 1772499540000
-- wh5 = 1772503200000
-- wh6 = 1772409600
-- wh7 = the query's ID
-- _wh_list_f3b7b100c47f94ce = ((3, 'sale', 'DE'))
WITH sender AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash
SELECT _wh_key, _wh_hash AS _wh_placed
 FROM dwh.sender
 WHERE (occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC') OR occurred_at >= toDateTime({wh2:Int64}, 'UTC') AND occurred_at < toDateTime({wh3:Int64}, 'UTC'))
 AND NOT (_wh_recorded > {wh4:Int64} AND _wh_recorded <= {wh5:Int64})
 AND (toInt32(intDiv(_wh_occurred - {wh6:Int64}, toInt64(3600))), _wh_event_type, _wh_geo) IN _wh_list_f3b7b100c47f94ce
 AND bitShiftRight(_wh_key, 32) % 4 = 1
 AND _wh_keyed
 AND NOT ignore({wh7:String}, 1, occurred_at)
),
receiver AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash
SELECT _wh_key, _wh_hash AS _wh_placed
 FROM dwh.receiver
 WHERE (occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC') OR occurred_at >= toDateTime({wh2:Int64}, 'UTC') AND occurred_at < toDateTime({wh3:Int64}, 'UTC'))
 AND NOT (_wh_recorded > {wh4:Int64} AND _wh_recorded <= {wh5:Int64})
 AND (toInt32(intDiv(_wh_occurred - {wh6:Int64}, toInt64(3600))), _wh_event_type, _wh_geo) IN _wh_list_f3b7b100c47f94ce
 AND bitShiftRight(_wh_key, 32) % 4 = 1
 AND _wh_keyed
 AND NOT ignore({wh7:String}, 2, occurred_at)
)
SELECT key, toUInt32(sum(tally)) AS sent, toUInt32(bitShiftRight(sum(tally), 32)) AS received
FROM (
    SELECT _wh_key AS key, toUInt64(1) AS tally, _wh_placed AS signed_hash FROM sender
    UNION ALL
    SELECT _wh_key AS key, toUInt64(4294967296) AS tally, bitNot(_wh_placed) + 1 AS signed_hash FROM receiver
)
GROUP BY key
HAVING sum(signed_hash) != 0 OR sent = 0 OR received = 0;

-- anti-join of current states: task=anti_join side= spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
-- _wh_list_0c8d2fdf0b0f4603 = (7, 11)
WITH sender AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash
SELECT _wh_key, toInt32(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600))) AS _wh_hour, _wh_hash, toInt128(_wh_amount) AS _wh_money, cityHash64(_wh_currency) AS _wh_currency_key, CAST(_wh_key IN _wh_list_0c8d2fdf0b0f4603 AS UInt8) AS _wh_repeated, _wh_version AS _wh_rank
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 1, occurred_at)
),
receiver AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash
SELECT _wh_key, toInt32(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600))) AS _wh_hour, _wh_hash, toInt128(_wh_amount) AS _wh_money, cityHash64(_wh_currency) AS _wh_currency_key, CAST(_wh_key IN _wh_list_0c8d2fdf0b0f4603 AS UInt8) AS _wh_repeated, _wh_version AS _wh_rank
 FROM dwh.receiver
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 2, occurred_at)
)
SELECT
    settled,
    if(settled, 0, key) AS suspect,
    hour,
    toUInt8(if(settled, if(sent > received, 1, 2), (sent > 0) + 2 * (received > 0))) AS sides,
    if(settled, currency_key, 0) AS settled_currency,
    toUInt64(sum(abs(toInt64(sent) - toInt64(received)))),
    sum(hashes),
    toString(sum(amounts))
FROM (
    WITH bitOr(bitShiftLeft(toUInt128(rank), 64), toUInt128(hash)) AS ranked_hash
    SELECT
        key, hour,
        toUInt32(sum(weight)) AS sent,
        bitShiftRight(sum(weight), 32) AS received,
        sum(signed_hash) AS hashes,
        sum(signed_amount) AS amounts,
        groupBitAnd(currency) AS currency_key,
        toUInt8(least(sent, received) = 1 AND sent != received
            AND currency_key = groupBitOr(bitOr(currency, toUInt64(-repeated)))
            AND toUInt64(maxIf(ranked_hash, weight = 1)) = toUInt64(maxIf(ranked_hash, weight > 1))) AS settled
    FROM (
        SELECT _wh_key AS key, _wh_hour AS hour, _wh_hash AS hash, _wh_rank AS rank, _wh_currency_key AS currency,
            _wh_repeated AS repeated, toUInt64(1) AS weight, _wh_hash AS signed_hash, _wh_money AS signed_amount
        FROM sender
        UNION ALL
        SELECT _wh_key, _wh_hour, _wh_hash, _wh_rank, _wh_currency_key, _wh_repeated, 4294967296, bitNot(_wh_hash) + 1, -_wh_money
        FROM receiver
    )
    GROUP BY key, hour
    HAVING hashes != 0 OR sent != received
)
GROUP BY settled, suspect, hour, sides, settled_currency;

-- IDs of keys: task=look_up side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = the query's ID
-- _wh_list_0c8d2fdf0b0f4603 = (7, 11)
WITH event_id AS _wh_id,
  cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed
SELECT _wh_key, _wh_id
 FROM dwh.sender
 PREWHERE _wh_key IN _wh_list_0c8d2fdf0b0f4603 AND NOT ignore({wh2:String}, 1)
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND _wh_keyed
 AND NOT ignore({wh2:String}, 1)
 GROUP BY _wh_key, _wh_id;

-- look-up: task=look_up side=sender spread=false no_projections=false
-- wh0 = "DE"
-- wh1 = "FR"
-- wh2 = 1772236800
-- wh3 = 1772668800
-- wh4 = 31536000
-- wh5 = 4102444800
-- wh6 = the query's ID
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
SELECT _wh_key, _wh_id, _wh_occurred, _wh_recorded, _wh_version, if(_wh_priced, toString(_wh_amount), ''), _wh_status, _wh_currency, _wh_event_type, _wh_geo, _wh_sender_id, _wh_campaign, _wh_click_id, _wh_payload_hash, _wh_hash, CAST(_wh_by_payload AS UInt64) AS _wh_match_0, CAST(_wh_by_click AS UInt64) AS _wh_match_1, CAST(_wh_by_spelling AS UInt64) AS _wh_match_2, CAST(_wh_by_content AS UInt64) AS _wh_match_3, CAST(_wh_by_merge_key AS UInt64) AS _wh_match_4, toUInt8(_wh_geo IN ({wh0:String}, {wh1:String}))
 FROM dwh.sender
 PREWHERE _wh_key IN _wh_list_0c8d2fdf0b0f4603 AND NOT ignore({wh6:String}, 1)
 WHERE (occurred_at >= toDateTime({wh2:Int64}, 'UTC') AND occurred_at < toDateTime({wh3:Int64}, 'UTC') OR occurred_at < toDateTime({wh4:Int64}, 'UTC') OR occurred_at >= toDateTime({wh5:Int64}, 'UTC'))
 AND _wh_keyed
 AND NOT ignore({wh6:String}, 1);

-- frequent IDs set aside: task=repeats side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
WITH side AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  (_wh_has_id AND _wh_key NOT IN (7, 11)) AS _wh_keyed,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  cityHash64(_wh_key, _wh_version) AS _wh_version_key
SELECT groupArray(_wh_version_key) AS _wh_keys
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY toUInt32(bitAnd(_wh_key, 1023))
)
SELECT toUInt64(sum(length(_wh_keys))), toUInt64(sum(arrayUniq(_wh_keys)))
FROM side;

-- search inside the filter: task=twins side=sender spread=false no_projections=false
-- wh0 = the query's ID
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
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  1 AS _wh_priced,
  toInt64(amount_minor) AS _wh_amount,
  (cityHash64(lower(_wh_payload_hash)) * (notEmpty(payload_hash))) AS _wh_by_payload,
  (cityHash64(lower(_wh_click_id)) * (notEmpty(click_id))) AS _wh_by_click,
  replaceAll(lower(trim(BOTH ' \t\r\n"\'{}' FROM event_id)), '-', '') AS _wh_bare_id_0,
  (cityHash64(trim(LEADING '0' FROM if(endsWith(_wh_bare_id_0, '0') AND position(_wh_bare_id_0, '.') > 0, replaceRegexpOne(_wh_bare_id_0, '\\.0+$', ''), _wh_bare_id_0))) * (_wh_keyed)) AS _wh_by_spelling,
  cityHash64(_wh_occurred, _wh_amount, cityHash64(_wh_event_type), cityHash64(_wh_payload_hash)) AS _wh_by_content,
  toUInt64(0) AS _wh_by_merge_key
SELECT _wh_key, if(_wh_has_id, _wh_id, '') AS _wh_own_1, _wh_occurred, _wh_recorded, _wh_version, if(_wh_priced, toString(_wh_amount), ''), _wh_status, _wh_currency, _wh_event_type, '' AS _wh_own_9, '' AS _wh_own_10, '' AS _wh_own_11, _wh_click_id, _wh_payload_hash, toUInt64(0) AS _wh_own_14, CAST(_wh_by_payload AS UInt64) AS _wh_match_0, CAST(_wh_by_click AS UInt64) AS _wh_match_1, CAST(_wh_by_spelling AS UInt64) AS _wh_match_2, CAST(_wh_by_content AS UInt64) AS _wh_match_3, CAST(_wh_by_merge_key AS UInt64) AS _wh_match_4, toUInt8(1)
 FROM dwh.sender
 WHERE (_wh_by_click IN _wh_list_6e87a2e94a983e18 OR _wh_by_content IN _wh_list_72e876eafaffdaf5)
 AND NOT ignore({wh0:String}, 1, occurred_at)
 LIMIT 3 BY if(_wh_by_click IN _wh_list_6e87a2e94a983e18, _wh_by_click, 0), if(_wh_by_content IN _wh_list_72e876eafaffdaf5, _wh_by_content, 0);

-- visible keys: task=twins side=receiver spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 31536000
-- wh3 = 4102444800
-- wh4 = the query's ID
-- _wh_list_0511dbba015bdaa7 = (193652015817819976, 5613502431673501943)
WITH event_id AS _wh_id,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed
SELECT cityHash64(_wh_id)
 FROM dwh.receiver
 PREWHERE cityHash64(_wh_id) IN _wh_list_0511dbba015bdaa7 AND NOT ignore({wh4:String}, 1)
 WHERE _wh_keyed
 AND (occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC') OR occurred_at < toDateTime({wh2:Int64}, 'UTC') OR occurred_at >= toDateTime({wh3:Int64}, 'UTC'))
 AND NOT ignore({wh4:String}, 1)
 GROUP BY cityHash64(_wh_id);

-- rows by segment: task=evidence side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
-- _wh_list_e1eb136483a7c230 = ('spring')
WITH toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  campaign AS _wh_campaign
SELECT toInt32(any(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600)))), any(_wh_campaign), count()
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_campaign IN _wh_list_e1eb136483a7c230
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY cityHash64(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600)), cityHash64(_wh_campaign)) LIMIT 101;

-- rows by bin: task=evidence side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = 1772415000
-- wh5 = the query's ID
-- _wh_list_a26eedc5e52a8bca = ('sale')
-- _wh_list_d8ba2a1c0497c006 = ('DE')
WITH toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  event_type AS _wh_event_type,
  geo AS _wh_geo
SELECT toInt32(intDiv(_wh_occurred - {wh0:Int64}, 60)), [count(), countIf(_wh_event_type IN _wh_list_a26eedc5e52a8bca AND _wh_geo IN _wh_list_d8ba2a1c0497c006)]
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh4:Int64}, 'UTC')
 AND NOT ignore({wh5:String}, 1, occurred_at)
 GROUP BY toInt32(intDiv(_wh_occurred - {wh0:Int64}, 60));

-- any row received: task=evidence side=receiver spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772413200
-- wh2 = the query's ID
SELECT toUInt64(1)
 FROM dwh.receiver
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT ignore({wh2:String}, 1, occurred_at)
 LIMIT 1;

-- statuses of rows: task=evidence side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
WITH notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  status AS _wh_status
SELECT _wh_status, count()
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY _wh_status LIMIT 21;

-- statuses of events: task=evidence side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- most = 21
-- wh5 = the query's ID
WITH side AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status
SELECT argMax(_wh_status, _wh_version) AS _wh_current
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_keyed
 AND NOT ignore({wh5:String}, 1, occurred_at)
 GROUP BY _wh_key
)
SELECT _wh_current, count()
FROM side
GROUP BY _wh_current
LIMIT {most:Int64};

-- events: task=evidence side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
WITH side AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  upper(currency) AS _wh_currency,
  toInt64(amount_minor) AS _wh_amount
SELECT toInt32(intDiv(min(_wh_occurred) - {wh0:Int64}, toInt64(3600))) AS _wh_hour, toUInt64(1) AS _wh_events, argMax(_wh_currency, bitShiftLeft(toUInt128(toUInt64(_wh_version)), 64) + toUInt64(_wh_recorded)) AS _wh_code, argMax(toInt128(_wh_amount), bitShiftLeft(toUInt128(toUInt64(_wh_version)), 64) + toUInt64(_wh_recorded)) AS _wh_money
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND bitShiftRight(_wh_key, 32) % 4 = 1
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY _wh_key
)
SELECT _wh_hour, _wh_shape, if(_wh_shape = 0, _wh_code, ''), sum(_wh_events), toString(sumIf(_wh_money, _wh_shape = 0))
FROM side
ARRAY JOIN [toUInt64(0)] AS _wh_shape
GROUP BY _wh_hour, _wh_shape, if(_wh_shape = 0, _wh_code, '');

-- events in segments: task=traffic side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
-- _wh_list_f7118534632b01d2 = ((3, 'sale', 'DE', ''), (4, '', '', 'spr\\xffing'), (4, '', '', 'spr\xFFing'))
WITH side AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  campaign AS _wh_campaign
SELECT toInt32(intDiv(min(_wh_occurred) - {wh0:Int64}, toInt64(3600))) AS _wh_hour, toUInt64(1) AS _wh_events, '' AS _wh_code, toInt64(0) AS _wh_money, argMin(_wh_event_type, bitShiftLeft(toUInt128(toUInt64(_wh_occurred)), 64) + toUInt64(_wh_version)) AS _wh_text_0, argMin(_wh_geo, bitShiftLeft(toUInt128(toUInt64(_wh_occurred)), 64) + toUInt64(_wh_version)) AS _wh_text_1, argMin(_wh_campaign, bitShiftLeft(toUInt128(toUInt64(_wh_occurred)), 64) + toUInt64(_wh_version)) AS _wh_text_2
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY _wh_key
)
SELECT _wh_hour, _wh_shape, if(_wh_shape = 0, _wh_code, ''), if(bitTest(_wh_shape, 0), _wh_text_0, ''), if(bitTest(_wh_shape, 1), _wh_text_1, ''), if(bitTest(_wh_shape, 2), _wh_text_2, ''), sum(_wh_events), toString(sumIf(_wh_money, _wh_shape = 0))
FROM side
ARRAY JOIN [toUInt64(0), toUInt64(3), toUInt64(4)] AS _wh_shape
WHERE _wh_shape = 0 OR (_wh_shape, if(bitTest(_wh_shape, 0), _wh_text_0, ''), if(bitTest(_wh_shape, 1), _wh_text_1, ''), if(bitTest(_wh_shape, 2), _wh_text_2, '')) IN _wh_list_f7118534632b01d2
GROUP BY _wh_hour, _wh_shape, if(_wh_shape = 0, _wh_code, ''), if(bitTest(_wh_shape, 0), _wh_text_0, ''), if(bitTest(_wh_shape, 1), _wh_text_1, ''), if(bitTest(_wh_shape, 2), _wh_text_2, '');

-- rows with no ID in segments: task=traffic side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
-- _wh_list_f7118534632b01d2 = ((3, 'sale', 'DE', ''), (4, '', '', 'spr\\xffing'), (4, '', '', 'spr\xFFing'))
WITH side AS (
WITH notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  campaign AS _wh_campaign
SELECT toInt32(intDiv(min(_wh_occurred) - {wh0:Int64}, toInt64(3600))) AS _wh_hour, count() AS _wh_events, '' AS _wh_code, toInt64(0) AS _wh_money, any(_wh_event_type) AS _wh_text_0, any(_wh_geo) AS _wh_text_1, any(_wh_campaign) AS _wh_text_2
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND NOT _wh_keyed
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY cityHash64(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600)), toUInt64(0), cityHash64(_wh_event_type), cityHash64(_wh_geo), cityHash64(_wh_campaign))
)
SELECT _wh_hour, _wh_shape, if(_wh_shape = 0, _wh_code, ''), if(bitTest(_wh_shape, 0), _wh_text_0, ''), if(bitTest(_wh_shape, 1), _wh_text_1, ''), if(bitTest(_wh_shape, 2), _wh_text_2, ''), sum(_wh_events), toString(sumIf(_wh_money, _wh_shape = 0))
FROM side
ARRAY JOIN [toUInt64(0), toUInt64(3), toUInt64(4)] AS _wh_shape
WHERE _wh_shape = 0 OR (_wh_shape, if(bitTest(_wh_shape, 0), _wh_text_0, ''), if(bitTest(_wh_shape, 1), _wh_text_1, ''), if(bitTest(_wh_shape, 2), _wh_text_2, '')) IN _wh_list_f7118534632b01d2
GROUP BY _wh_hour, _wh_shape, if(_wh_shape = 0, _wh_code, ''), if(bitTest(_wh_shape, 0), _wh_text_0, ''), if(bitTest(_wh_shape, 1), _wh_text_1, ''), if(bitTest(_wh_shape, 2), _wh_text_2, '');

-- recount: task=recount side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
-- _wh_list_0c8d2fdf0b0f4603 = (7, 11)
WITH side AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash
SELECT toInt32(intDiv(min(_wh_occurred) - {wh0:Int64}, toInt64(3600))) AS _wh_hour, count() AS _wh_events, argMax(_wh_currency, bitShiftLeft(toUInt128(toUInt64(_wh_version)), 64) + toUInt64(_wh_recorded)) AS _wh_code, argMax(toInt128(_wh_amount), bitShiftLeft(toUInt128(toUInt64(_wh_version)), 64) + toUInt64(_wh_recorded)) AS _wh_money, any(if(_wh_key IN _wh_list_0c8d2fdf0b0f4603, _wh_key, 0)) AS _wh_known, sum(_wh_hash) AS _wh_fingerprint, sum(_wh_hash) AS _wh_compared, (count() > arrayUniq(groupArray(_wh_version))) AS _wh_repeated, (NOT min(_wh_keyed)) AS _wh_irregular
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY cityHash64(_wh_key, intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600)))
)
SELECT _wh_hour, CAST(_wh_known AS UInt64), CAST(_wh_code AS String), count(), toString(sum(_wh_money)), sum(_wh_events), sum(_wh_fingerprint), sum(_wh_compared), countIf(_wh_repeated), countIf(_wh_irregular)
FROM side
GROUP BY _wh_hour, CAST(_wh_known AS UInt64), CAST(_wh_code AS String);

-- IDs by the hour: task=repeats side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
WITH side AS (
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUnixTimestamp64Milli(recorded_at) AS _wh_recorded
SELECT groupArray(_wh_key) AS _wh_keys, groupArray(toInt32(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600)))) AS _wh_hours
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT (_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64})
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY toUInt32(bitAnd(_wh_key, 1023))
)
SELECT toUInt64(sum(arrayUniq(_wh_keys))), toUInt64(sum(arrayUniq(_wh_keys, _wh_hours))) FROM side;

-- related rows: task=related side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 31536000
-- wh3 = 4102444800
-- wh4 = the query's ID
-- _wh_list_6e87a2e94a983e18 = (5)
-- _wh_list_72e876eafaffdaf5 = (6)
WITH toInt64(occurred_at) AS _wh_occurred,
  event_type AS _wh_event_type,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  toInt64(amount_minor) AS _wh_amount,
  (cityHash64(lower(_wh_click_id)) * (notEmpty(click_id))) AS _wh_by_click,
  cityHash64(_wh_occurred, _wh_amount, cityHash64(_wh_event_type), cityHash64(_wh_payload_hash)) AS _wh_by_content
SELECT CAST(if(_wh_by_click IN _wh_list_6e87a2e94a983e18, _wh_by_click, 0) AS UInt64) AS _wh_match_1, CAST(if(_wh_by_content IN _wh_list_72e876eafaffdaf5, _wh_by_content, 0) AS UInt64) AS _wh_match_3, min(_wh_occurred), toUInt8(min(toUInt8(1))), count()
 FROM dwh.sender
 WHERE (occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC') OR occurred_at < toDateTime({wh2:Int64}, 'UTC') OR occurred_at >= toDateTime({wh3:Int64}, 'UTC'))
 AND (_wh_by_click IN _wh_list_6e87a2e94a983e18 OR _wh_by_content IN _wh_list_72e876eafaffdaf5)
 AND NOT ignore({wh4:String}, 1, occurred_at)
 GROUP BY intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600)), _wh_match_1, _wh_match_3;

-- extent: task=retention side=sender spread=false no_projections=false
-- wh0 = 31536000
-- wh1 = 4102444800
-- wh2 = the query's ID
WITH toInt64(occurred_at) AS _wh_occurred
SELECT min(_wh_occurred), max(_wh_occurred)
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT ignore({wh2:String}, 1, occurred_at);

-- some times: task=retention side=sender spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = the query's ID
WITH cityHash64(event_id) AS _wh_key,
  notEmpty(event_id) AS _wh_has_id,
  _wh_has_id AS _wh_keyed,
  toInt64(occurred_at) AS _wh_occurred,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash
SELECT _wh_key, _wh_hash, _wh_occurred
 FROM dwh.sender
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND _wh_keyed
 AND NOT ignore({wh2:String}, 1, occurred_at)
 LIMIT 100;

-- times of keys: task=retention side=receiver spread=false no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = the query's ID
-- _wh_list_0c8d2fdf0b0f4603 = (7, 11)
WITH cityHash64(event_id) AS _wh_key,
  toInt64(occurred_at) AS _wh_occurred,
  toUInt64(status_version) AS _wh_version,
  status AS _wh_status,
  upper(currency) AS _wh_currency,
  event_type AS _wh_event_type,
  geo AS _wh_geo,
  campaign AS _wh_campaign,
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  toInt64(amount_minor) AS _wh_amount,
  cityHash64(_wh_key, _wh_occurred, _wh_version, cityHash64(_wh_status), _wh_amount, cityHash64(_wh_currency), cityHash64(_wh_event_type), cityHash64(_wh_geo), sender_id, cityHash64(_wh_campaign), cityHash64(_wh_click_id), cityHash64(_wh_payload_hash)) AS _wh_hash
SELECT _wh_key, _wh_hash, min(_wh_occurred)
 FROM dwh.receiver
 PREWHERE _wh_key IN _wh_list_0c8d2fdf0b0f4603 AND NOT ignore({wh2:String}, 1)
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND NOT ignore({wh2:String}, 1)
 GROUP BY _wh_key, _wh_hash;

