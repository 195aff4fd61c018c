package metrics

import (
	"slices"
	"time"

	"whrecon/internal/recon"
)

// values are a gauge's, by the value of its label. A gauge with no label has the one key "".
type values map[string]float64

// gauge is one metric. It has at most one label beside the pair and the value.
type gauge struct {
	name, label, help string
	of                func(Pair) values
}

// runGauges are known even when the store is not.
var runGauges = []gauge{
	{"whrecon_last_run_timestamp_seconds", "", "When the pair was last run.",
		func(p Pair) values { return moment(p.LastRun) }},
	{"whrecon_last_run_failed", "", "1 if the last run failed for the pair, else 0.",
		func(p Pair) values {
			if p.Failed {
				return one(1)
			}
			return one(0)
		}},
}

// jobGauges are of a whole pair, split or not.
var jobGauges = []gauge{
	{"whrecon_last_run_duration_seconds", "", "How long the last run spent on the pair.",
		func(p Pair) values { return one(p.Duration.Seconds()) }},
	{"whrecon_last_success_timestamp_seconds", "", "When a run last finished all its work on the pair.",
		func(p Pair) values { return moment(p.LastSuccess) }},
}

// dataGauges are of a pair or, if it is split, of each value.
var dataGauges = []gauge{
	{"whrecon_unchecked_hours", "", "Hours of the lookback that are not compared, because their rows have expired or no file has them.",
		func(p Pair) values { return one(p.UncheckedHours) }},
	{"whrecon_rows", "side", "Rows in the recheck span.",
		func(p Pair) values { return bySide(p.Rows) }},
	{"whrecon_events", "side", "Events in the recheck span.",
		func(p Pair) values { return bySide(p.Events) }},
	{"whrecon_findings", "kind", "Findings in the recheck span. One event can have several.", byKind},
	{"whrecon_affected_events", "", "Events with a finding in the recheck span.",
		func(p Pair) values { return one(p.Affected) }},
	{"whrecon_late_events", "", "Affected events that usually still arrive at their age.",
		func(p Pair) values { return one(p.Late) }},
	{"whrecon_in_flight_rows", "", "Rows in the recheck span that were sent too recently to count as missing.",
		func(p Pair) values { return one(p.InFlight) }},
	{"whrecon_at_stake_minor_units", "currency", "Money at stake in the recheck span, in the currency's minor units.",
		func(p Pair) values { amounts, _ := byCurrency(p.AtStake); return amounts }},
	{"whrecon_omitted_currencies", "", "Currencies with money at stake that have no series, being malformed or too many.",
		func(p Pair) values { _, omitted := byCurrency(p.AtStake); return one(omitted) }},
}

// stateGauges are of a pair and of each value, since each has a state of its own.
var stateGauges = []gauge{
	{"whrecon_verified_until_timestamp_seconds", "", "The end of the last hour that was checked.",
		func(p Pair) values { return moment(p.VerifiedUntil) }},
	{"whrecon_alerting_incidents", "", "Incidents that are alerting and not muted.",
		func(p Pair) values { return one(p.Alerting) }},
	{"whrecon_muted_incidents", "", "Incidents that are muted.",
		func(p Pair) values { return one(p.Muted) }},
	{"whrecon_undelivered_messages", "", "Messages that wait for the next run.",
		func(p Pair) values { return one(p.Undelivered) }},
}

var (
	allGauges   = slices.Concat(runGauges, jobGauges, dataGauges, stateGauges)
	splitGauges = slices.Concat(runGauges, jobGauges, stateGauges)
	valueGauges = slices.Concat(dataGauges, stateGauges)
)

func one[N int | uint64 | float64](n N) values { return values{"": float64(n)} }

func moment(t time.Time) values {
	if t.IsZero() {
		return nil
	}
	return values{"": float64(t.Unix())}
}

func bySide(counts recon.Sides[uint64]) values {
	return values{string(recon.Sender): float64(counts.Sender), string(recon.Receiver): float64(counts.Receiver)}
}

// byKind has every kind, so that a series goes to 0 and does not vanish.
func byKind(p Pair) values {
	counts := values{}
	for _, kind := range recon.AllKinds {
		counts[string(kind)] = float64(p.Findings[kind])
	}
	return counts
}
