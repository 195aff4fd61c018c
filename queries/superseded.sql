-- What do the earlier versions of some settled events add up to?
-- Reads side: for each event and hour, its currency's key and the rows, hashes
-- and amount of all but its highest version.
-- With custom money the amount is an array, and the planner rewrites its sum.
-- Columns: hour, the currency's key, rows, fingerprint, amount.
SELECT _wh_hour, _wh_currency_key, toUInt64(sum(_wh_rows)), toUInt64(sum(_wh_hashes)), toString(sum(_wh_money))
FROM side
GROUP BY _wh_hour, _wh_currency_key
