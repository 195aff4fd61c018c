package guess

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"whrecon/internal/recon"
)

// table reads "name Type, ...", where a name alone is a String.
func table(columns string) map[string]string {
	types := map[string]string{}
	for column := range strings.SplitSeq(columns, ", ") {
		name, columnType, typed := strings.Cut(column, " ")
		types[name] = columnType
		if !typed {
			types[name] = "String"
		}
	}
	return types
}

func served(m Mapping, role recon.Role) string {
	var sides []string
	for _, side := range recon.BothSides {
		choices := m.Sides.Of(side).Choices
		text := "-"
		if i := slices.IndexFunc(choices, func(c Choice) bool { return c.Role == role }); i >= 0 {
			text = strings.Trim(fmt.Sprint(choices[i].SQL), "[]")
		}
		sides = append(sides, text)
	}
	if slices.ContainsFunc(m.Ignored, func(i Ignored) bool { return i.Role == role }) {
		sides = append(sides, "ignored")
	}
	return strings.Join(sides, " / ")
}

func TestRoles(t *testing.T) {
	for _, c := range []struct {
		sender, receiver string
		role             recon.Role
		want             string
	}{
		{"id UUID, user_id", "id UInt64, external_id", recon.EventID, "id / external_id"},
		{"conversion_id", "event_id, conversion_id", recon.EventID, "conversion_id / conversion_id"},
		{"conversion_id, click_id", "subid, tid", recon.EventID, "conversion_id / tid"},
		{"id UInt64, clickid, txid", "conversion_id, subid, tid", recon.EventID, "clickid txid / subid tid"},
		{"click_id, transaction_id", "click_id, transaction_id", recon.EventID, "transaction_id / transaction_id"},
		{"id UUID, click_id", "id UInt32, subid", recon.EventID, "click_id / subid"},
		{"user_id, session_id", "network_conversion_id", recon.EventID, " / network_conversion_id"},
		{"click_time DateTime, created_at DateTime", "EventDate Date, EventTime DateTime", recon.OccurredAt, "created_at / EventTime"},
		{"date, created_at DateTime", "event_date Date", recon.OccurredAt, "created_at / toDateTime(event_date, 'UTC') / ignored"},
		{"ts UInt32", "click_time DateTime, received_timestamp DateTime", recon.OccurredAt, "toDateTime(ts, 'UTC') / received_timestamp / ignored"},
		{"event_time DateTime, created_at DateTime", "event_time DateTime, sent_at DateTime", recon.RecordedAt, "created_at / -"},
		{"revision UInt8, updated_at DateTime", "updated_at DateTime", recon.StatusVersion, "updated_at / updated_at"},
		{"revision UInt8", "updated_at DateTime, app_version UInt8", recon.StatusVersion, "revision / updated_at / ignored"},
		{"payout Float64, revenue Float64", "cost Float64, revenue Float64", recon.Amount, "revenue / revenue"},
		{"payout Int64", "PayoutCents Int32, payout_type UInt8", recon.AmountMinor, "payout / PayoutCents"},
		{"amount_minor Int64", "total_clicks UInt32", recon.AmountMinor, "amount_minor / - / ignored"},
		{"campaign_id UInt32, campaign_name", "campaign", recon.Campaign, "campaign_name / campaign"},
		{"campaign_id UInt32", "campaign_name", recon.Campaign, "campaign_id / campaign_name / ignored"},
		{"status UInt8", "http_status UInt16, state", recon.Status, "status / state"},
		{"http_status UInt16", "response_status UInt16", recon.Status, "- / -"},
	} {
		m := Roles(recon.Sides[Input]{Sender: Input{Types: table(c.sender)}, Receiver: Input{Types: table(c.receiver)}}, time.UTC)
		if got := served(m, c.role); got != c.want {
			t.Errorf("%s of (%s) and (%s): got %q, want %q", c.role, c.sender, c.receiver, got, c.want)
		}
	}
}
