package history

import (
	"cmp"
	"maps"
	"slices"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// state1 is what a state of format 1 has in other places than format 2.
type state1 struct {
	Hours []hour1 `json:"hours"`
	Mutes []struct {
		Segments []report.Segment `json:"segments"`
		Share    float64          `json:"share"`
	} `json:"mutes"`
}

type hour1 struct {
	Reasons  []alert.Reason `json:"reasons"`
	Segments []struct {
		report.TypeGeo
		Rows     uint64 `json:"rows"`
		Affected uint64 `json:"affected"`
	} `json:"segments"`
}

// migrate rewrites a state of format 1, so that all which was said or muted stays so. It leaves any other text as it is.
func migrate(location string, text []byte) ([]byte, error) {
	if recon.DecodeStored(text, 1, &struct{}{}) != nil {
		return text, nil //nolint:nilerr // the caller reports it, as of the present format
	}
	var s State
	var old state1
	if err := cmp.Or(decode(location, text, 1, &s), decode(location, text, 1, &old)); err != nil {
		return nil, err
	}
	s.Format = StateFormat
	for n := range s.Hours {
		s.Hours[n].Marks = old.Hours[n].marks(&s.Hours[n])
	}
	for n, was := range old.Mutes {
		mute := &s.Mutes[n]
		for _, segment := range was.Segments {
			mute.Shares = append(mute.Shares, alert.KnownShare{Segment: segment, Share: 1})
		}
		if was.Share > 0 {
			mute.Shares = append(mute.Shares, alert.KnownShare{Share: was.Share})
		}
	}
	for n := range s.Incidents {
		s.migrateIncident(&s.Incidents[n])
	}
	return recon.JSON(&s)
}

// marks gives each reason the hour's commonest kind of finding, since format 1 counted all kinds together.
func (old hour1) marks(h *alert.Hour) (marks []alert.Mark) {
	kind := recon.Missing
	for _, other := range slices.Sorted(maps.Keys(h.Findings)) {
		if h.Findings[other] > h.Findings[kind] {
			kind = other
		}
	}
	rest, restTraffic := h.Findings[kind], h.Rows.Sender
	for _, r := range old.Reasons {
		m := alert.Mark{Reason: r, Told: true, EndTold: true, Peak: h.AtStake[r.Currency].InexactFloat64()}
		if r.Rule == alert.Share {
			m.Kind, m.Peak = kind, 0
		}
		for _, s := range old.Segments {
			if r.Segment == report.SegmentOf(map[recon.Role]string{recon.EventType: s.EventType, recon.Geo: s.Geo}) {
				m.Held, m.Traffic = min(s.Affected, rest), s.Rows
				m.Peak, rest, restTraffic = float64(m.Held), rest-m.Held, restTraffic-min(s.Rows, restTraffic)
			}
		}
		if !r.WithinSegments {
			marks = append(marks, m)
		}
	}
	for n := range marks {
		if m := &marks[n]; m.Rule == alert.Share && m.Segment == "" {
			m.Held, m.Traffic, m.Peak = rest, restTraffic, float64(rest)
		}
	}
	return marks
}

// migrateIncident takes an incident as over if any traffic has come since. Its end is no news any more.
func (s *State) migrateIncident(i *alert.Incident) {
	later := s.Within(recon.Window{Start: i.End, End: s.CheckedUntil})
	i.Lasting = i.Alerting && !slices.ContainsFunc(later, func(h alert.Hour) bool { return h.Rows.Sender > 0 })
	i.Concerns = slices.DeleteFunc(i.Concerns, func(r alert.Reason) bool { return r.WithinSegments })
	for _, h := range s.Within(i.Window) {
		for n := range h.Marks {
			h.Marks[n].Apart = !i.Lasting
		}
	}
	export, exported := s.Exports[i.ID]
	if exported {
		export.Lasting = i.Lasting
		s.Exports[i.ID] = export
	}
	if i.Announced != nil {
		i.Announced.Over = !i.Lasting
		for _, cause := range export.Causes {
			i.Announced.Causes = append(i.Announced.Causes, cause.Code)
		}
	}
}
