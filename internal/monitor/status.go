package monitor

import (
	"slices"

	"whrecon/internal/monitor/history"
	"whrecon/internal/monitor/metrics"
	"whrecon/internal/recon"
)

// Alerting lists the incidents of the pair and its values that are over a threshold, muted or not,
// and have gone on, opened or grown in the recheck span.
func (j *Job) Alerting() []history.Incident {
	incidents := j.ownAlerting()
	for _, value := range j.History.Values() {
		incidents = append(incidents, j.results[value].alerting...)
	}
	return incidents
}

func (j *Job) ownAlerting() []history.Incident {
	state := j.History.State
	var incidents []history.Incident
	for _, incident := range state.Incidents {
		if incident.Current(j.recheckFrom()) {
			incidents = append(incidents, state.Standing(&incident, j.now()))
		}
	}
	return incidents
}

// Measure fills in the metrics that come from the state.
func (j *Job) Measure(m *metrics.Pair) {
	state := j.History.State
	m.Known, m.LastSuccess, m.VerifiedUntil, m.Undelivered = true, state.LastSuccess, state.VerifiedUntil(), len(state.Outbox)
	if state.Split != nil {
		m.Values = map[string]metrics.Pair{}
		for _, value := range state.Split.Values {
			m.Values[value] = j.results[value].metrics
		}
	}
	alerting := j.ownAlerting()
	for _, incident := range alerting {
		if incident.Mute != nil {
			m.Muted++
		} else {
			m.Alerting++
		}
	}
	all := recon.Window{End: state.CheckedUntil}
	m.UncheckedHours = history.Sum(all, state.Lines(recon.Window{Start: j.lookbackFrom(), End: all.End})).UncheckedHours
	sum := history.Sum(all, slices.DeleteFunc(state.Lines(all), func(h history.Hour) bool {
		return h.Hour.Before(j.recheckFrom()) && !slices.ContainsFunc(alerting, func(i history.Incident) bool { return i.Contains(h.Hour) })
	}))
	m.Rows = recon.Sides[uint64]{Sender: sum.SenderRows, Receiver: sum.ReceiverRows}
	m.Events = recon.Sides[uint64]{Sender: sum.SenderEvents, Receiver: sum.ReceiverEvents}
	m.Findings, m.Affected, m.Late, m.InFlight, m.AtStake = sum.Findings, sum.Affected, sum.Late, sum.InFlight, sum.AtStake
}
