-- The anti-join for compare: current, where one side keeps a history.
-- An event is settled in an hour when one side holds a single row, equal to the
-- other's highest version. Its earlier versions are then summed here for the
-- ledger, and only the rest of the differing IDs are named.
-- Every state for each ID costs time, so one sum of weights counts both sides,
-- a max of rank and hash side by side stands for the larger argMax, and a
-- repeated ID sets every bit of the currency's key, as if it had several.
-- With custom money the amount is an array, and the planner rewrites its sums.
-- Reads sender and receiver: key, hour, hash, rank, amount, currency, repeated.
-- Columns: settled; the key of an ID that is not; the hour; the sides that hold
-- the ID, or for settled ones the side with the earlier versions; and of those
-- versions the currency's key, rows, fingerprint and amount (sender minus receiver).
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
GROUP BY settled, suspect, hour, sides, settled_currency
