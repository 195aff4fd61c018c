# yaml-language-server: $schema=config.schema.json
# A whrecon config. Only the DSN, a pair's name and its two tables are required.
# docs/config.md lists every key.

warehouse:
  # A readonly=1 user with SELECT is enough. To keep the password out of this
  # file, put the DSN in WHRECON_WAREHOUSE_DSN, which wins over this key.
  dsn: clickhouse://reader@localhost:9000/dwh
  max_query_memory: 1GiB         # for any one query (the default)
  query_timeout: 1h              # for any one query (the default)
  stall_timeout: 2m              # of silence, after which a connection counts as broken (the default)
  retries: 4                     # after a broken connection or a busy server (the default)

# From here to "pairs" is for the scheduled job, whrecon run.
store: whrecon-store             # a folder, here one beside this file, or s3://BUCKET/PREFIX
retention: 400d                  # how long history is kept; left out, for ever
recheck: 72h                     # the span that every run looks at again (the default)
lookback: 45d                    # how far back a daily pass looks for changed hours (the default)
alert:                           # a pair can set its own recheck, lookback and alert
  min_events: 5                  # (the default)
  min_share: 0.5%                # or 0.005 (the default)
  max_share: 1%                  # a day's loss above this never becomes normal (the default)

notify:                          # a secret is {env: NAME}, {file: PATH} or text with ${NAME}
  - kind: slack
    url: {env: SLACK_WEBHOOK_URL}
  - kind: telegram
    token: {file: /run/secrets/telegram}
    chat_id: -1001234567890
    pairs: [acme]                # left out, all pairs
  - kind: webhook
    name: ops                    # left out, the kind
    url: https://ops.example.com/hooks/whrecon
    headers:
      Authorization: Bearer ${OPS_TOKEN}

metrics:                         # either or both
  textfile: /var/lib/prometheus/node-exporter/whrecon.prom
  pushgateway: http://localhost:9091

pairs:
  - name: acme
    timezone: Europe/Moscow      # what a "day" means; default UTC
    compare: history             # every version of an event; left out, the tables decide
    margin: 26h                  # how far around the window an event's rows are gathered (the default)
    max_lateness: 30d            # how late an event may turn up and not be missing (the default)
    watermark:                   # hours after now - (p99 delay + reserve) are still open
      reserve: 15m               # (the default)
      min: 1h                    # and so is at least this much (the default)
    alert:
      amounts:                   # alert on this much money, however few the events
        - {currency: EUR, minor: 50000}
    sender:
      table: dwh.postbacks_sent
      where: partner = 'acme'
      columns:                   # role: column or SQL expression
        event_id: conversion_id
        geo: upper(country)
        recorded_at: sent_at
    receiver:
      table: dwh.conversions     # a role that is not listed takes the column of its name
    delivery_log:                # optional: a row for each attempt, which says why an event is missing
      table: dwh.postback_log
      where: partner = 'acme'
      columns:
        event_id: extractURLParameter(url, 'txid')
        attempted_at: started_at
        http_status: response_code
        error: failure           # optional, as is status_version
    redeliver:                   # optional: how whrecon redeliver sends lost events again
      url: https://acme.example.com/postback?key=${ACME_KEY}&txid={event_id}&status={status}&payout={amount}&currency={currency}
      rate: 10                   # requests a second (the default)
      retry_horizon: 72h         # the sender may still be retrying a younger event (the default)
      max_events: 1000           # a larger plan is refused (the default)
      max_amounts:
        - {currency: EUR, major: 5000}

  # A tracker that keeps only the present state, and knows only when an event arrived.
  - name: tracker
    compare: current
    ignore: [occurred_at]        # roles that are not compared
    custom_roles:                # your own columns, mapped and compared like the built-in roles
      - {name: revenue, kind: money}   # major units, in the row's currency
      - {name: sub1, kind: dimension}
      - {name: goal, kind: text}
    tolerance: 0.01              # one event's money may differ by this much, in major units; default 0
    sender:
      table: dwh.postbacks_sent
      where: partner = 'tracker'
      columns:
        event_id: [click_id, txid]   # a composite key
        recorded_at: sent_at
    receiver:
      dsn: {env: TRACKER_DSN}    # on a server of its own; left out, in the warehouse
      table: tracker.conversions
      final: true                # read with FINAL; left out, the table's engine decides
      columns:
        event_id: [subid, tid]
        click_id: subid
        occurred_at: postback_time
        status: state
        amount: payout           # major units (12.50); amount_minor is for minor units (1250)
        sub1: sub_id_1
        campaign: null           # the table has such a column, but it means something else
      statuses:                  # this side's words, in any letter case, and the sender's
        - {from: [1, confirmed], to: approved}
        - {from: 2, to: pending}
      exponents:                 # where this side's minor unit differs from ISO 4217
        - {currency: ISK, digits: 2}
    redeliver:                   # Keitaro's import, subid,payout,tid,status, for redeliver --to-file
      statuses: {pending: lead, approved: sale, rejected: rejected}
      file:
        columns: [click_id, amount, event_id.2, status]   # no currency, so send one at a time, with --currency
        chunk: 10000             # rows a file (the default)

  # A partner who sends a file. docs/files.md has the rest.
  # - name: partner
  #   sender: {table: dwh.postbacks_sent, where: partner = 'partner'}
  #   receiver:
  #     file: reports/partner-*.csv  # a path, a glob or s3://; CSV, TSV, JSON Lines, Parquet or xlsx
  #     encoding: windows-1251       # default UTF-8
  #     timezone: Europe/Moscow      # of times with no offset; default the pair's
  #     date_order: dmy              # needed only if no date in the column tells
  #     decimal: comma               # likewise, for amounts such as 1,234
  #     columns: {event_id: Order ID, occurred_at: Date, amount: Payout}

# Events that pass several stages. Each hop is a pair, such as flow.app-queue. docs/guide-funnel.md has the rest.
# funnels:
#   - name: flow
#     timezone: Europe/Berlin        # a pair's other keys are for every hop
#     stages:                        # each is written like a side
#       - {name: app, dsn: {env: APP_DSN}, table: public.orders}
#       - {name: queue, table: dwh.queue_log}
#       - name: tracker
#         table: dwh.conversions
#         ignore: [occurred_at]      # for the hops before and after this stage
#         redeliver:                 # how to send lost events to this stage
#           url: https://tracker.example.com/postback?txid={event_id}&status={status}
