-- A day on which nothing goes wrong: 18 November 2025 in Berlin. Every choice
-- is a hash of the event's hour and number, so each load gives the same rows.

INSERT INTO dwh.postbacks_sent
WITH
    [7310, 5120, 3840, 3205, 3090, 3720, 5460, 7935, 9880, 11040, 11720, 12105,
     12690, 12580, 12470, 12915, 13640, 14820, 16375, 17960, 18710, 17245, 14130, 10260] AS acme_events
SELECT
    -- Another partner shares the table, which is why the config has a filter.
    if(n < acme_events[hour + 1], 'acme', 'globex') AS partner,
    reinterpretAsUUID(MD5(concat('conversion ', event))) AS conversion_id,
    toDateTime('2025-11-18 00:00:00', 'Europe/Berlin') + hour * 3600 + cityHash64(event, 'time') % 3600 AS converted_at,
    1 AS revision,
    if(goal IN ('sale', 'deposit'), 'pending', 'approved') AS status,
    multiIf(goal = 'install', 40 + price % 160, goal = 'signup', 150 + price % 450,
            goal = 'sale', 500 + price % 4500, 2500 + price % 96 * 100) AS payout_minor,
    transform(country, ['de', 'fr', 'es', 'jp'], ['EUR', 'EUR', 'EUR', 'JPY'], 'USD') AS currency,
    ['install', 'install', 'install', 'install', 'signup', 'signup', 'sale', 'deposit'][1 + cityHash64(event, 'goal') % 8] AS goal,
    ['de', 'de', 'de', 'us', 'us', 'us', 'fr', 'es', 'br', 'jp'][1 + cityHash64(event, 'country') % 10] AS country,
    -- Two small partners miss every fault: 422 works only by day, and 538 stops in the morning.
    [101, 101, 204, multiIf(price % 5 != 0, 317, hour BETWEEN 9 AND 16, 422, hour BETWEEN 5 AND 8, 538, 317)]
        [1 + cityHash64(event, 'affiliate') % 4] AS affiliate_id,
    ['autumn', 'autumn', 'brand', 'retarget'][1 + cityHash64(event, 'campaign') % 4] AS campaign,
    lower(hex(MD5(concat('click ', event)))) AS click_id,
    lower(hex(MD5(concat(click_id, ' v1')))) AS payload_hash,
    addMilliseconds(toDateTime64(converted_at, 3, 'UTC'), 200 + intDiv(2000000, 100 + cityHash64(event, 'queue') % 1900)) AS sent_at
FROM
(
    SELECT hour, n, concat(toString(hour), '/', toString(n)) AS event, cityHash64(event, 'price') AS price
    FROM (SELECT number AS hour FROM numbers(24))
    ARRAY JOIN range(toUInt32(acme_events[hour + 1] * 1.1)) AS n
);

-- A few sales and deposits are reviewed within hours. The hour from 14:00 has
-- only the updates that the worked example gives it.
INSERT INTO dwh.postbacks_sent
SELECT * REPLACE (
    2 AS revision,
    if(cityHash64(click_id, 'verdict') % 6 = 0, 'rejected', 'approved') AS status,
    lower(hex(MD5(concat(click_id, ' v2')))) AS payload_hash,
    addSeconds(sent_at, 600 + cityHash64(click_id, 'wait') % 14400) AS sent_at
)
FROM dwh.postbacks_sent
WHERE goal IN ('sale', 'deposit') AND cityHash64(click_id, 'review') % 100 = 0
  AND toHour(converted_at, 'Europe/Berlin') != 14;

INSERT INTO dwh.conversions SELECT * FROM staging.delivered;
