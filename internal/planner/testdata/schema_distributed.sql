-- mode=current compared=[event_id, occurred_at, status_version, status, amount_minor, currency, event_type, geo, sender_id, campaign, click_id, payload_hash] not_compared=[] hashes=["text and integers"]
-- same_versions=true filter=false merges_across_filter=false keeps_states=false
-- notes=["The receiver is read with FINAL, so duplicates cannot be seen there." "FINAL does not work across the receiver's shards: an event's rows on two shards both count." "Only current states are compared, because the receiver's table replaces rows."] warnings=[]
-- null times: task=timeless side=receiver spread=true no_projections=false
-- wh0 = 0
-- wh1 = the query's ID
SELECT count()
 FROM dwh.`all` FINAL
 WHERE occurred_at = toDateTime({wh0:Int64}, 'UTC')
 AND NOT ignore({wh1:String}, 1, occurred_at);

-- anti-join: task=anti_join side= spread=true no_projections=false
-- wh0 = 1772409600
-- wh1 = 1772496000
-- wh2 = 1772499540000
-- wh3 = 1772503200000
-- wh4 = the query's ID
-- wh5 = 1772499600000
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
SELECT _wh_key, toInt32(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600))) AS _wh_hour, _wh_hash, toInt128(_wh_amount) AS _wh_money, cityHash64(_wh_currency) AS _wh_currency_key, toUInt8(0) AS _wh_repeated, _wh_version AS _wh_rank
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
SELECT _wh_key, toInt32(intDiv(_wh_occurred - {wh0:Int64}, toInt64(3600))) AS _wh_hour, _wh_hash, toInt128(_wh_amount) AS _wh_money, cityHash64(_wh_currency) AS _wh_currency_key, toUInt8(0) AS _wh_repeated, _wh_version AS _wh_rank
 FROM dwh.`all` FINAL
 PREWHERE NOT ((_wh_recorded > {wh2:Int64} AND _wh_recorded <= {wh3:Int64}) AND (ifNull(occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC'), 0) OR _wh_recorded > {wh5:Int64})) AND NOT ignore({wh4:String}, 2)
 WHERE occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC')
 AND _wh_keyed
 AND NOT ignore({wh4:String}, 2)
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

-- look-up: task=look_up side=receiver spread=true no_projections=false
-- wh0 = 1772236800
-- wh1 = 1772668800
-- wh2 = 31536000
-- wh3 = 4102444800
-- wh4 = 1772499540000
-- wh5 = 1772503200000
-- wh6 = 1772409600
-- wh7 = 1772496000
-- wh8 = 1772499600000
-- wh9 = the query's ID
-- _wh_list_0c8d2fdf0b0f4603 = (7, 11)
(WITH event_id AS _wh_id,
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
 FROM dwh.`all` FINAL
 PREWHERE NOT ((_wh_recorded > {wh4:Int64} AND _wh_recorded <= {wh5:Int64}) AND (ifNull(occurred_at >= toDateTime({wh6:Int64}, 'UTC') AND occurred_at < toDateTime({wh7:Int64}, 'UTC'), 0) OR _wh_recorded > {wh8:Int64})) AND NOT ignore({wh9:String}, 1)
 WHERE (occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC') OR occurred_at < toDateTime({wh2:Int64}, 'UTC') OR occurred_at >= toDateTime({wh3:Int64}, 'UTC'))
 AND _wh_keyed
 AND _wh_key IN _wh_list_0c8d2fdf0b0f4603
 AND NOT ignore({wh9:String}, 1))
UNION ALL
(WITH event_id AS _wh_id,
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
 FROM dwh.`all` FINAL
 WHERE (occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC') OR occurred_at < toDateTime({wh2:Int64}, 'UTC') OR occurred_at >= toDateTime({wh3:Int64}, 'UTC'))
 AND _wh_keyed
 AND ((_wh_recorded > {wh4:Int64} AND _wh_recorded <= {wh5:Int64}) AND (ifNull(occurred_at >= toDateTime({wh6:Int64}, 'UTC') AND occurred_at < toDateTime({wh7:Int64}, 'UTC'), 0) OR _wh_recorded > {wh8:Int64}))
 AND _wh_key IN _wh_list_0c8d2fdf0b0f4603
 AND NOT ignore({wh9:String}, 2, occurred_at));

-- search: task=twins side=receiver spread=true no_projections=false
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
  click_id AS _wh_click_id,
  payload_hash AS _wh_payload_hash,
  1 AS _wh_priced,
  toInt64(amount_minor) AS _wh_amount,
  (cityHash64(lower(_wh_payload_hash)) * (notEmpty(payload_hash))) AS _wh_by_payload,
  (cityHash64(lower(_wh_click_id)) * (notEmpty(click_id))) AS _wh_by_click,
  replaceAll(lower(trim(BOTH ' \t\r\n"\'{}' FROM event_id)), '-', '') AS _wh_bare_id_0,
  (cityHash64(trim(LEADING '0' FROM if(endsWith(_wh_bare_id_0, '0') AND position(_wh_bare_id_0, '.') > 0, replaceRegexpOne(_wh_bare_id_0, '\\.0+$', ''), _wh_bare_id_0))) * (_wh_keyed)) AS _wh_by_spelling,
  (NOT _wh_keyed OR length(event_id) <= 9 AND lower(event_id) IN ('', '-', 'null', 'none', 'nil', 'nan', 'n/a', 'undefined', 'unknown', '0', '-1') OR reinterpretAsUInt8(event_id) IN (36, 123, 37, 91, 35, 95) AND match(event_id, '^(?:\\$?\\{\\{?[A-Za-z_][\\w. -]{0,28}\\}\\}?|%7[Bb]\\w{1,29}%7[Dd]|\\[[A-Za-z_]\\w{0,28}\\]|#\\w{1,29}#|__\\w{1,29}__|%\\w{1,29}%)$')) AS _wh_lacks_id,
  if(_wh_lacks_id, cityHash64(_wh_occurred, _wh_amount, cityHash64(_wh_event_type), cityHash64(_wh_payload_hash)), 0) AS _wh_by_content,
  toUInt64(0) AS _wh_by_merge_key
SELECT _wh_key, if(_wh_has_id, _wh_id, '') AS _wh_own_1, _wh_occurred, _wh_recorded, _wh_version, if(_wh_priced, toString(_wh_amount), ''), _wh_status, _wh_currency, _wh_event_type, '' AS _wh_own_9, '' AS _wh_own_10, '' AS _wh_own_11, _wh_click_id, _wh_payload_hash, toUInt64(0) AS _wh_own_14, CAST(_wh_by_payload AS UInt64) AS _wh_match_0, CAST(_wh_by_click AS UInt64) AS _wh_match_1, CAST(_wh_by_spelling AS UInt64) AS _wh_match_2, CAST(_wh_by_content AS UInt64) AS _wh_match_3, CAST(_wh_by_merge_key AS UInt64) AS _wh_match_4, toUInt8(toUInt8(1))
 FROM dwh.`all`
 PREWHERE bitOr(_wh_by_click IN _wh_list_6e87a2e94a983e18, _wh_lacks_id) AND NOT ignore({wh4:String}, 1)
 WHERE (_wh_by_click IN _wh_list_6e87a2e94a983e18 OR _wh_by_content IN _wh_list_72e876eafaffdaf5)
 AND (occurred_at >= toDateTime({wh0:Int64}, 'UTC') AND occurred_at < toDateTime({wh1:Int64}, 'UTC') OR occurred_at < toDateTime({wh2:Int64}, 'UTC') OR occurred_at >= toDateTime({wh3:Int64}, 'UTC'))
 AND NOT ignore({wh4:String}, 1)
 LIMIT 3 BY if(_wh_by_click IN _wh_list_6e87a2e94a983e18, _wh_by_click, 0), if(_wh_by_content IN _wh_list_72e876eafaffdaf5, _wh_by_content, 0);

-- trace: task=trace side=receiver spread=true no_projections=false
-- wh0 = "0190A1B2-C3D4-7E5F-8A9B-0C1D2E3F4A5B"
-- wh1 = "0190A1B2-c3d4-7e5f-8a9b-0c1d2e3f4a5b"
-- wh2 = "0190a1b2-c3d4-7e5f-8a9b-0c1d2e3f4a5b"
-- wh3 = "12"
-- wh4 = "a|1"
-- wh5 = 1772409600
-- wh6 = 1772496000
-- wh7 = 31536000
-- wh8 = 4102444800
-- wh9 = the query's ID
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
 FROM dwh.`all` FINAL
 WHERE event_id IN ({wh0:String}, {wh1:String}, {wh2:String}, {wh3:String}, {wh4:String}) AND _wh_id IN ({wh3:String}, {wh4:String}, {wh1:String}) AND _wh_keyed
 AND (occurred_at >= toDateTime({wh5:Int64}, 'UTC') AND occurred_at < toDateTime({wh6:Int64}, 'UTC') OR occurred_at < toDateTime({wh7:Int64}, 'UTC') OR occurred_at >= toDateTime({wh8:Int64}, 'UTC'))
 AND NOT ignore({wh9:String}, 1, occurred_at)
 LIMIT 20001;

