package diagnose

import (
	"fmt"
	"math"
	"strings"
	"time"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

var safeguards = map[report.CauseCode]string{
	report.Outage:            "Retry from a durable queue, and alert on the rate of 5xx answers.",
	report.RateLimited:       "Limit the sender's rate, and wait as long as Retry-After says.",
	report.NeverSent:         "Send from an outbox, and send a test postback after each change.",
	report.Refused:           "Validate each postback before sending it.",
	report.AcceptedButAbsent: "Make the receiver confirm an event only after storing it.",
	report.SegmentDropped:    "Check the receiver's filters for this segment.",
	report.Replayed:          "Keep an event's ID when retrying it.",
	report.IDSpelling:        "Make the receiver store the ID as text, exactly as it is sent.",
	report.ValueSpelling:     "Make both sides write it the same way.",
	report.AmountRounding:    "Make both sides round to the same decimal places, and store no money as a float.",
	report.IDLost:            "Check the ID's macro in the postback URL, and send a test postback.",
	report.NotProvable:       "Ask the receiver about these events before sending any again.",
	report.NotIdempotent:     "Give the receiver a unique key on ID and version.",
	report.StaleVersion:      "Make the receiver apply only higher versions, and retry updates like new events.",
	report.StatusMapping:     "Correct the map between the two sides' statuses.",
	report.TimeShift:         "Store times in UTC on both sides.",
	report.AmountUnits:       "Agree on minor units, and on each currency's decimal places.",
	report.AmountSign:        "Agree on the sign of an amount.",
	report.Truncated:         "Check that table's load and retention, then drill again.",
	report.GapAtReceiver:     "Check how that stage writes its records. Do not send these events again.",
	report.GapAtSender:       "Check how that stage writes its records.",
	report.RepeatedEarlier:   "Run whrecon funnel to find the hop that makes the copies.",
	report.Unexplained:       "Look at a few of these events with whrecon trace.",
}

const adviseLog = "Map the pair's delivery_log, which shows what happened to each missing event."

const adviseStatuses = "Give both spellings one common word in each side's statuses."

// advise adds lines of config to a cause. A resend carries what the sender's columns give, so it must not use them.
func advise(cause *report.Cause, lines []report.ConfigLine) {
	cause.Config = lines
	switch {
	case len(lines) == 0:
	case strings.HasPrefix(lines[0].Under, string(recon.Sender)):
		cause.Safeguard += " Or count them as equal with this config, but do not resend with it, as it changes what is sent:"
	default:
		cause.Safeguard += " Or count them as equal with this config:"
	}
}

// events words a number of them, with a verb to match.
func events(n uint64, one, many string) string {
	if n == 1 {
		return strings.TrimSpace("1 event " + one)
	}
	return strings.TrimSpace(format.Count(n) + " events " + many)
}

func (s share) String() string {
	return fmt.Sprintf("%s of %s rows", format.Count(s.lost), format.Count(max(s.sent, s.lost)))
}

func (s share) evidence() evidence {
	return evidence{"lost_rows": float64(s.lost), "sent_rows": float64(max(s.sent, s.lost)), "share": rounded(s.rate())}
}

func rounded(x float64) float64 { return math.Round(x*1e4) / 1e4 }

// length gives whole minutes, as in 3h, 5h30m or 45m.
func length(d time.Duration) string {
	hours, minutes := int(d.Hours()), int(d.Minutes())%60
	switch {
	case hours == 0:
		return fmt.Sprintf("%dm", minutes)
	case minutes == 0:
		return fmt.Sprintf("%dh", hours)
	default:
		return fmt.Sprintf("%dh%dm", hours, minutes)
	}
}
