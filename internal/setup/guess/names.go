package guess

import (
	"regexp"
	"slices"
	"strings"

	"whrecon/internal/recon"
)

// vocabulary has the names that a role's column goes by, likeliest first. They
// match in any letter case and with any separators.
type vocabulary []string

func names(list string) vocabulary { return strings.Fields(list) }

var (
	eventIDs = names(`event_id conversion_id conv_id conversion_uuid event_uuid external_id ext_id external_conversion_id
		transaction_id txn_id tx_id trans_id tid postback_id action_id order_id lead_id idempotency_key
		transaction_reference end_to_end_id psp_reference order_number order_no reference transaktionscode transaktions_id bestellnummer
		id_конверсии id_транзакции id_операции id_заказа номер_заказа номер_операции uuid guid id`)
	// withinClick are unique only beside the click ID, and may be empty.
	withinClick = names("tid tx_id")
	// rowIDs may be a table's own numbering, which the other side does not know.
	rowIDs = names("id uuid guid")

	eventTimes = names(`occurred_at event_time event_at event_ts event_timestamp event_datetime conversion_time converted_at
		conversion_at conversion_ts conversion_timestamp conversion_datetime conv_time occurred happened_at action_time
		transaction_time order_time sale_time sale_datetime event_date conversion_date timestamp ts datetime date_time time dt date
		transaction_date purchase_date order_date action_date sale_date booking_date posted_date transaction_initiation_date
		datum zeitpunkt buchungstag buchungsdatum дата_и_время дата_конверсии время_конверсии дата_операции дата_заказа дата время`)
	// creationTimes are an event's on one table and a row's on another.
	creationTimes = names("created_at created create_time created_time creation_time date_created created_on")
	writeTimes    = names(`recorded_at postback_time postback_datetime postback_at inserted_at insert_time ingested_at
		loaded_at logged_at processed_at stored_at`)
	arrivalTimes = recon.Sides[vocabulary]{
		Sender:   slices.Concat(names("recorded_at sent_at sent_time send_time sent_ts sent_timestamp sent emitted_at dispatched_at fired_at delivered_at"), writeTimes),
		Receiver: slices.Concat(names("recorded_at received_at received_time receive_time received_ts received_timestamp received arrived_at arrival_time accepted_at"), writeTimes),
	}

	versions = names(`status_version version revision rev ver status_updated_at status_changed_at updated_at modified_at
		update_time updated_time updated last_modified changed_at`)

	amounts = names(`amount payout revenue commission sum price gross proceeds earnings betrag umsatz brutto provision сумма выплата
		вознаграждение доход value income profit total reward extended_partner_share partner_share net netto комиссия цена`)
	// minorUnits and the others are words beside one of amounts.
	minorUnits = names("minor cents cent kopecks kopeks kop pence")
	microUnits = names("micros micro")
	notAmounts = names("currency type id count model rate percent status code")

	// plain are the roles that one column serves as it is.
	plain = map[recon.Role]vocabulary{
		recon.Status:      names("status conversion_status event_status state status_name status_id status_code transaction_status order_status статус"),
		recon.Currency:    names("currency currency_code payout_currency revenue_currency ccy cur curr currency_id partner_share_currency currency_of_proceeds währung валюта"),
		recon.EventType:   names("event_type conversion_type event_name goal goal_name action_type event action goal_id type kind transaction_type typ цель тип"),
		recon.Geo:         names("geo country_code country geo_code geo_country country_iso country_iso2 cc country_name country_id geo_id country_of_sale land страна гео"),
		recon.SenderID:    names("sender_id affiliate_id aff_id publisher_id pub_id webmaster_id source_id partner_id sender affiliate publisher source"),
		recon.Campaign:    names("campaign campaign_id campaign_name utm_campaign offer_id offer offer_name kampagne кампания оффер"),
		recon.ClickID:     names("click_id sub_id click_uuid clid cid click_hash click sub_id_1 sub_1 aff_sub aff_click_id click_ref"),
		recon.PayloadHash: names("payload_hash body_hash payload_md5 payload_sha256 content_hash"),
	}

	// notThis are words that make a longer name something else: click_time, user_id, http_status.
	notThis = names(`click user session visitor device request http response prev previous old original parent app os browser
		sdk api schema install first last delivery postback`)

	// parties name who a row was sent to, or came from.
	parties = names("partner network advertiser tracker destination receiver recipient tenant integration")
)

var wordPattern = regexp.MustCompile(`\p{Lu}+\p{Ll}*|[\p{Ll}\p{Lo}]+|\pN+`)

// words splits snake_case, CamelCase and names with spaces alike.
func words(name string) []string {
	return strings.Fields(strings.ToLower(strings.Join(wordPattern.FindAllString(name, -1), " ")))
}

func squash(name string) string { return strings.Join(words(name), "") }

// partial is added to the rank of a name that only ends or starts with a known one.
const partial = 100

// rank is lower for a likelier name, and negative for one that is not known.
func (v vocabulary) rank(name string) int {
	if i := v.index(name); i >= 0 {
		return i
	}
	own := words(name)
	for i, known := range v {
		sought := words(known)
		// Anything may end in "id" or "type"; only a longer name says enough.
		if len(own) <= len(sought) || len(known) < len("status") {
			continue
		}
		before, after := own[:len(own)-len(sought)], own[len(sought):]
		if slices.Equal(own[len(before):], sought) && !notThis.hasAny(before) ||
			slices.Equal(own[:len(sought)], sought) && suffixes.hasAny(after) && len(after) == 1 {
			return partial + i
		}
	}
	return -1
}

var suffixes = names("utc unix epoch sec seconds ms millis us micros ns nanos")

func (v vocabulary) index(name string) int {
	squashed := squash(name)
	return slices.IndexFunc(v, func(known string) bool { return strings.ReplaceAll(known, "_", "") == squashed })
}

func (v vocabulary) has(name string) bool { return v.index(name) >= 0 }

func (v vocabulary) hasAny(words []string) bool { return slices.ContainsFunc(words, v.has) }
