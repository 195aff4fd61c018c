-- The anti-join by ID for compare: current, where one side keeps a history and
-- the other has one row for each ID. It gives what anti_join_current.sql gives
-- if the other side holds nothing but copies of the history's rows. The ledger
-- shows whether that is so.
-- Reads history: slot, version, key, hour, hash, amount, currency, repeated; and
-- latest: slot and version. A slot is an ID in one hour and currency.
-- The empty UNION hides the history's size. The server guesses it too low, and would
-- put its wide rows in the hash table; a readonly user cannot forbid that.
-- With custom money the amount is an array, and the planner rewrites its sums.
-- Columns: settled; the key of an ID that is not; the hour; and of the earlier
-- versions of settled IDs the currency's key, rows, fingerprint and amount.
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
GROUP BY settled, suspect, hour, settled_currency
