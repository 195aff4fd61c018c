package diagnose_test

import (
	"hash/maphash"
	"slices"
	"testing"
	"time"

	"whrecon/internal/diagnose"

	"github.com/shopspring/decimal"

	"whrecon/internal/classify"
	"whrecon/internal/deliverylog"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/testenv/causeday"
)

var (
	grid       = recon.NewGrid(recon.Window{Start: causeday.Start, End: causeday.Start.Add(24 * time.Hour)}, time.UTC)
	view       = &recon.View{Grid: grid, Margin: 26 * time.Hour, Watermark: grid.End.AddDate(1, 0, 0), Began: grid.End.AddDate(1, 0, 0)}
	dimensions = recon.DefaultRoles.OfKind(recon.DimensionRole)
	compared   = slices.DeleteFunc(recon.DefaultRoles.Names(), recon.Roles{recon.Amount, recon.RecordedAt}.Has)
	rules      = &recon.Rules{
		Roles: recon.DefaultRoles, Mode: recon.History, Compared: compared, TimePrecision: time.Second,
		Mapped: recon.Sides[recon.Roles]{Sender: compared, Receiver: compared},
	}
	hashSeed = maphash.MakeSeed()
)

func TestCausesOfSeededDays(t *testing.T) {
	t.Parallel()
	causeday.Score(t, 210, func(t *testing.T, day causeday.Day) []report.Cause {
		t.Helper()
		report := explain(day, findingsOf(day))
		if report.Affected == 0 {
			t.Error("the day has no finding")
		}
		return report.Causes
	})
}

func versionOf(number int64) recon.Version {
	return recon.Version{Kind: recon.UnsignedVersion, Bits: uint64(number)}
}

func valuesOf(r *causeday.Row) recon.Values {
	return recon.NewValues(dimensions, r.Type, r.Geo, r.Source, r.Campaign)
}

func rowsOf(stored []causeday.Row) (rows []recon.Row) {
	for _, r := range stored {
		content := r
		content.Recorded = time.Time{}
		rows = append(rows, recon.Row{
			OccurredAt: r.At, RecordedAt: r.Recorded, Version: versionOf(r.Version), Status: r.Status,
			Amount: decimal.NewNullDecimal(decimal.NewFromInt(r.Amount)), Currency: r.Currency, ClickID: r.Click, PayloadHash: r.Hash,
			Values: valuesOf(&r), Copies: 1, Selected: true, Hash: maphash.Comparable(hashSeed, content),
		})
	}
	return rows
}

// findingsOf classifies the damaged events, oldest first, and adds what the search and the log would.
func findingsOf(day causeday.Day) (all []*classify.Result) {
	byPayload := map[string]*classify.Result{}
	classifier := classify.Classifier{Rules: rules, View: view}
	for _, event := range day.Events {
		if !event.Damaged {
			continue
		}
		rows := recon.Sides[[]recon.Row]{Sender: rowsOf(event.Sent), Receiver: rowsOf(event.Received)}
		j := new(classifier.Classify(&recon.Event{ID: event.ID(), Rows: rows}))
		if day.HasLog {
			j.Delivery = deliveryOf(j, event.Log)
		}
		if len(event.Sent) > 0 {
			byPayload[event.Sent[0].Hash] = j
		}
		all = append(all, j)
	}
	for _, j := range all {
		if j.Extra == nil || byPayload[j.Extra.PayloadHash] == nil {
			continue
		}
		original := byPayload[j.Extra.PayloadHash]
		j.ReplayOf = original.ID
		if len(original.Lost) > 0 {
			original.Twin, original.Delivery = &recon.Twin{ID: j.ID, By: recon.ByPayload}, nil
		}
	}
	slices.SortStableFunc(all, func(a, b *classify.Result) int { return a.Where.OccurredAt.Compare(b.Where.OccurredAt) })
	return all
}

func deliveryOf(j *classify.Result, log []causeday.Attempt) *recon.Delivery {
	var undelivered deliverylog.UndeliveredRow
	switch {
	case len(j.Lost) > 0:
		undelivered = deliverylog.NewUndeliveredRow(&j.Lost[0], false)
	case j.Mismatch != nil && j.Mismatch.Kind == recon.Stale:
		undelivered = deliverylog.NewUndeliveredRow(&j.Current, true)
	default:
		return nil
	}
	// The log covers the whole day, so an event with no attempt was never sent.
	delivery := &recon.Delivery{Class: recon.NotSent}
	for _, a := range log {
		undelivered.Count(delivery, recon.Attempt{At: a.At, Version: versionOf(a.Version), Answer: a.Answer}, rules)
	}
	return delivery
}

// explain takes the steps of a drill, and counts in Go what the warehouse would.
func explain(day causeday.Day, findings []*classify.Result) *report.Report {
	rep := &report.Report{Compared: compared}
	if day.HasLog {
		rep.Delivery = &recon.DeliverySummary{}
	}
	tables := newTables(day)
	totals := recon.Sides[recon.HourlyTotals]{Sender: hourlyTotals(tables.sent), Receiver: hourlyTotals(tables.received)}
	rep.Totals = recon.Sides[recon.Totals]{Sender: totals.Sender.Totals(), Receiver: totals.Receiver.Totals()}

	scope := diagnose.NewScope(rules.Roles, grid)
	for _, j := range findings {
		scope.Add(j)
	}
	counts := diagnose.Counts{Traffic: tables.traffic(scope)}
	questions := scope.Questions(counts.Traffic)
	summary, diagnoser := report.NewSummary(rep, grid), diagnose.NewDiagnoser(rep, rules, recon.Sides[diagnose.Mapping]{}, grid, questions)
	for _, j := range findings {
		summary.Add(&j.Finding)
		diagnoser.Add(j)
	}
	summary.Close(totals, classify.NewLedgerBuilder(rules).InFlight)

	if rep.Findings[recon.StatusMismatch] > 0 {
		counts.Statuses = tables.statuses
	}
	if questions.Fine && rep.Findings[recon.Missing] > 0 {
		counts.Timeline = tables.timeline(questions)
		counts.Before = tables.receivedIn(recon.Window{Start: view.Near().Start, End: grid.Start})
		counts.After = tables.receivedIn(recon.Window{Start: grid.End, End: view.Near().End})
	}
	diagnoser.Explain(counts)
	return rep
}
