-- In which buckets do the sides hold other IDs or versions, or an ID another number of times?
-- Reads sender and receiver: for each bucket of IDs, the sum of its rows' hashes of ID and version.
-- Columns: the bucket.
SELECT toUInt16(bucket)
FROM (
    SELECT _wh_bucket AS bucket, _wh_keys AS signed_keys FROM sender
    UNION ALL
    SELECT _wh_bucket AS bucket, bitNot(_wh_keys) + 1 AS signed_keys FROM receiver
)
GROUP BY bucket
HAVING sum(signed_keys) != 0
