package terminal

import (
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/monitor/notify"
	"whrecon/internal/output"
	"whrecon/internal/output/incidents"
	"whrecon/internal/output/outputtest"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

func TestIncidentsAndCalendar(t *testing.T) {
	const hostile = "<!channel>\x1b[2J\n\xff"
	printer, formatter := Printer{}, incidents.Formatter{Zone: outputtest.Berlin, Invocation: output.Invocation{Program: "whrecon", Config: "my config.yaml"}}
	// Clocks go back that night, so the day has 25 hours.
	day := recon.Window{Start: time.Date(2025, 10, 25, 22, 0, 0, 0, time.UTC), End: time.Date(2025, 10, 26, 23, 0, 0, 0, time.UTC)}
	hours := func(from, to int) recon.Window {
		return recon.Window{Start: day.Start.Add(time.Duration(from) * time.Hour), End: day.Start.Add(time.Duration(to) * time.Hour)}
	}
	minor, segment := decimal.NewFromInt, report.SegmentOf(map[recon.Role]string{recon.EventType: "sale", recon.Geo: hostile})
	money := recon.Money{"EUR": minor(123456789), "JPY": minor(5000), "USD": minor(99)}
	loss := history.Incident{
		Pair: "acme", ID: "20251026T01", Window: hours(3, 6), Alerting: true, OpenedAt: hours(5, 6).Start,
		Affected: 48, PeakAffected: 48, Missing: 40, AtStake: money, Segments: []report.Segment{segment},
		Reasons: []alert.Reason{
			{Rule: alert.Share, Window: hours(3, 4), Events: 30, Among: 1000, NormalShare: 0.002, LimitEvents: 14},
			{Rule: alert.Share, Window: hours(3, 6), Kind: recon.Missing, Segment: segment, Events: 9, Among: 9, NormalShare: 0.0002, LimitEvents: 5},
			{Rule: alert.Money, Window: hours(4, 5), Currency: "EUR", Amount: minor(90000), NormalAmount: minor(1250), LimitAmount: minor(50000)},
		},
		Export: &history.Export{
			Location: "s3://recon/acme/exports/1", Window: hours(3, 6), Period: &recon.Period{Start: hours(3, 4).Start.Add(time.Minute), End: hours(5, 6).Start},
			FirstSegment: &report.Cell{Hour: hours(3, 4).Start, EventType: "sale", Geo: hostile},
			Findings:     map[recon.Kind]uint64{recon.Missing: 40, recon.StatusMismatch: 8},
			Causes: []report.Cause{
				{Code: report.Outage, Resend: true, Summary: "40 events got no answer in " + hostile + "."},
				{Code: report.StaleVersion, Summary: "For 8 events the receiver has an older status than the sender."},
			},
		},
		Mute: &history.Mute{Reason: hostile, Until: day.End}, Note: &history.Note{Cause: hostile, Safeguard: "a test"},
	}
	silence := history.Incident{
		Pair: "acme", ID: "20251026T08", Window: hours(10, 11), Alerting: true,
		Reasons: []alert.Reason{{Rule: alert.Silence, Window: hours(10, 11), UsualRows: 1200}},
	}
	recovered := loss
	recovered.Alerting, recovered.Affected = false, 2
	accepted, withdrawn := recovered, recovered
	accepted.ClosedAt, accepted.Affected, withdrawn.ClosedAt = day.End, loss.Affected, day.End
	campaign := report.SegmentOf(map[recon.Role]string{recon.Campaign: "autumn"})
	lasting := history.Incident{
		Pair: "acme", ID: "20251026T12", Window: hours(14, 18), Alerting: true, Lasting: true, Affected: 90, PeakAffected: 90, Missing: 90,
		Segments: []report.Segment{campaign},
		Reasons: []alert.Reason{
			{Rule: alert.Share, Window: hours(14, 18), Kind: recon.Missing, Events: 80, Among: 4000, MaxShare: 0.01, LateShare: 0.004, LimitEvents: 57, Unnamed: 2},
			{Rule: alert.Share, Window: hours(17, 18), Kind: recon.Missing, Segment: campaign, Also: []report.Segment{segment}, Events: 2, Among: 2, LimitEvents: 5},
			{Rule: alert.Money, Window: hours(14, 15), Currency: "EUR", Amount: minor(5000000), LimitAmount: minor(12000), UsualDay: minor(240000)},
		},
	}
	overdue := func(window recon.Window, file recon.Side) notify.Message {
		reasons := []alert.Reason{{Rule: alert.Overdue, Window: window, File: file}}
		return formatter.Message(history.Incident{Pair: "acme", ID: "20251026T18", Window: hours(20, 70), Alerting: true, Lasting: true, Reasons: reasons}, alert.Opened)
	}

	var checked []history.Hour
	for i, verdict := range []report.Verdict{report.Match, report.Differs, report.Differs, report.NoData, report.Open, report.Open} {
		checked = append(checked, history.Hour{Hour: day.Start.Add(time.Duration(19+i) * time.Hour), Verdict: verdict, Alerting: i == 2})
		checked[i].SenderRows, checked[i].SenderEvents = 300_000, 200_000
	}
	checked[2].Affected, checked[2].AtStake = 1, money
	checked[5].Affected, checked[5].Late = 3, 3
	var before []history.Span
	for i, verdict := range []report.Verdict{report.Match, history.NotChecked} {
		old := recon.Window{Start: day.Start.AddDate(0, 0, i-2), End: day.Start.AddDate(0, 0, i-1)}
		var expired []history.Hour
		for hour := old.Start; hour.Before(old.End); hour = hour.Add(time.Hour) {
			rows := uint64(10 * (1 - i))
			expired = append(expired, history.Hour{Hour: hour, Verdict: verdict, Unchecked: alert.Expired, Counts: history.Counts{SenderRows: rows, SenderEvents: rows}})
		}
		before = append(before, history.Sum(old, expired))
	}
	calendar := &history.Calendar{
		Pair: "acme", Timezone: "Europe/Berlin", CheckedUntil: day.End, VerifiedUntil: checked[4].Hour, Days: append(before, history.Sum(day, checked)),
	}

	var text strings.Builder
	for _, err := range []error{
		printer.News(&text, formatter.Message(silence, alert.Opened)),
		printer.News(&text, formatter.Message(recovered, alert.Recovered)),
		printer.News(&text, formatter.Message(accepted, alert.Ended)),
		printer.News(&text, formatter.Message(withdrawn, alert.Ended)),
		printer.News(&text, formatter.Message(lasting, alert.Grew)),
		printer.News(&text, overdue(hours(20, 70), "")),
		printer.News(&text, overdue(hours(20, 70), recon.Receiver)),
		printer.News(&text, overdue(hours(20, 21), recon.Receiver)),
		printer.Incident(&text, formatter, loss),
		printer.Incidents(&text, map[string]incidents.Formatter{"acme": formatter}, &history.Incidents{Incidents: []history.Incident{silence, loss, lasting, accepted}, Older: 3}),
		printer.Calendar(&text, formatter, calendar),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	outputtest.Golden(t, "incidents.txt", text.String())
}
