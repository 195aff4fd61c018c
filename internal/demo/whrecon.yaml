store: store
pairs:
  - name: acme
    timezone: Europe/Berlin
    split_by: sender_id
    sender:
      table: dwh.postbacks_sent
      where: partner = 'acme'
      columns:
        event_id: conversion_id
        occurred_at: converted_at
        status_version: revision
        amount_minor: payout_minor
        event_type: goal
        geo: upper(country)
        sender_id: affiliate_id
        recorded_at: sent_at
    receiver:
      table: dwh.conversions
      columns:
        event_id: external_id
        occurred_at: event_time
        amount: payout
        currency: currency_code
        sender_id: source_id
        campaign: campaign_name
        click_id: subid
        payload_hash: body_hash
        recorded_at: received_at
    delivery_log:
      table: dwh.postback_log
      where: partner = 'acme'
      columns:
        event_id: extractURLParameter(url, 'txid')
        status_version: toUInt8OrZero(extractURLParameter(url, 'rev'))
        attempted_at: started_at
        http_status: response_code
        error: failure
