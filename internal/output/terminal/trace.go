package terminal

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// tracePage is one trace being drawn.
type tracePage struct {
	page
	*report.Trace
	clock format.Clock
}

// Trace draws a trace in one write.
func (t Printer) Trace(w io.Writer, trace *report.Trace) error {
	s := &tracePage{page: page{colour: t.Colour}, Trace: trace, clock: format.Clock{Zone: t.Zone}}
	subject := fmt.Sprintf("%s (%s): ", format.Value(cmp.Or(s.Funnel, s.Pair)), format.Escape(s.Timezone))
	if len(s.Events) == 0 {
		s.section(yellow, "NOT FOUND", []string{subject + "no row has the ID " + format.Value(s.ID)})
	} else {
		kind := map[recon.Role]string{recon.EventID: "event ID ", recon.ClickID: "click ID "}[s.MatchedBy]
		s.section(bold, "TRACE", []string{subject + kind + format.Value(s.ID)})
	}
	for i := range s.Events {
		s.section(bold, "Event", s.timeline(&s.Events[i]))
	}
	s.section(faint, "Searched", s.searched())
	if s.OmittedEvents > 0 {
		s.continued(yellow, "Partial", format.Wrap(fmt.Sprintf("Not shown: %s. Trace one by its event ID, or narrow the search with --day.",
			format.Counted(uint64(s.OmittedEvents), "later event"))))
	}
	if s.Incomplete {
		s.continued(yellow, "Partial", format.Wrap("Too many rows match to read them all. Narrow the search with --day, and check that "+
			"event_id, click_id and payload_hash hold no placeholder."))
	}
	for _, warning := range s.Warnings {
		s.continued(yellow, "Warning", format.Wrap(format.Escape(warning)))
	}
	_, err := io.WriteString(w, s.String())
	return err
}

func (s *tracePage) timeline(timeline *report.Timeline) []string {
	title, colour := s.paint(bold, format.Value(timeline.EventID)), green
	for _, kind := range timeline.Findings {
		title, colour = title+"  "+s.paint(red, format.Words(kind)), red
	}
	lines := append([]string{title}, s.facts(timeline.Current)...)
	rows := make([][]string, len(timeline.Entries))
	for i, entry := range timeline.Entries {
		rows[i] = []string{s.moment(entry.At), sourceName(entry.Source, entry.Stage), versionLabel(entry.Version), s.content(entry)}
	}
	for i, line := range format.Align("llll", rows) {
		if timeline.OmittedEntries > 0 && i == len(rows)/2 {
			lines = append(lines, "  "+s.paint(yellow, "… "+format.Counted(uint64(timeline.OmittedEntries), "row")+" not shown"))
		}
		lines = append(append(lines, "  "+line), s.differences(timeline.Entries[i])...)
	}
	for _, hop := range timeline.Hops {
		lines = append(lines, format.Flow(s.paint(bold, output.HopName(hop.From, hop.To))+": ", strings.Split(format.Escape(hop.Summary), " "))...)
	}
	if s.Incomplete || timeline.Current == nil {
		colour = yellow
	}
	for _, line := range format.Wrap(format.Escape(timeline.Summary)) {
		lines = append(lines, s.paint(colour, line))
	}
	return lines
}

// facts names what an event's rows usually have in common.
func (s *tracePage) facts(row *recon.Row) []string {
	var pieces []string
	for _, role := range append(recon.Roles{recon.OccurredAt, recon.EventType, recon.Geo, recon.SenderID, recon.Campaign, recon.ClickID}, s.Custom.Texts()...) {
		if row != nil && row.Text(role) != "" {
			pieces = append(pieces, s.paint(faint, string(role))+" "+s.field(row, role)+",")
		}
	}
	if len(pieces) == 0 {
		return nil
	}
	pieces[len(pieces)-1] = strings.TrimSuffix(pieces[len(pieces)-1], ",")
	return format.Flow("", pieces)
}

func (s *tracePage) field(row *recon.Row, role recon.Role) string {
	switch {
	case row.Text(role) == "":
		return "none"
	case role == recon.OccurredAt:
		return s.moment(row.OccurredAt)
	case role == recon.AmountMinor || s.Custom.CustomMoney().Has(role):
		return format.Money(s.Exponents, row.Currency, row.Minor(role, s.Exponents).Decimal)
	default:
		return format.Value(row.Text(role))
	}
}

// moment always has seconds, so that the times line up, and any fraction to the millisecond.
func (s *tracePage) moment(t time.Time) string {
	layout := time.DateTime
	if t.IsZero() {
		return "no time"
	}
	if t.Nanosecond() != 0 {
		layout += ".000"
	}
	if s.clock.Repeated(t) {
		layout += "-07:00"
	}
	return t.In(s.clock.Zone).Format(layout)
}

func sourceName(source recon.Side, stage string) string {
	switch {
	case source != recon.DeliveryLog:
		return cmp.Or(stage, string(source))
	case stage != "":
		return "log to " + stage
	default:
		return "log"
	}
}

func versionLabel(v recon.Version) string {
	if v.Kind == recon.NoVersion || v.Kind == recon.TimeVersion {
		return v.String()
	}
	return "v" + v.String()
}

func (s *tracePage) content(entry report.Entry) string {
	if entry.Row == nil {
		return strings.TrimSpace("→ " + cmp.Or(format.Escape(*entry.Answer), "no answer") + "  " + s.paint(faint, format.Escape(entry.Error)))
	}
	var parts []string
	for _, role := range []recon.Role{recon.Status, recon.AmountMinor} {
		if entry.Row.Text(role) != "" {
			parts = append(parts, s.field(entry.Row, role))
		}
	}
	for _, role := range s.Custom.CustomMoney() {
		if entry.Row.Text(role) != "" {
			parts = append(parts, s.paint(faint, string(role))+" "+s.field(entry.Row, role))
		}
	}
	return strings.Join(parts, "  ")
}

func (s *tracePage) differences(entry report.Entry) (lines []string) {
	sender := "the sender"
	if entry.Stage != "" {
		sender = "the stage before"
	}
	for _, role := range recon.RolesIn(entry.Differs) {
		lead := "    " + s.paint(red, "≠ "+strings.TrimPrefix(format.RoleName(role), "the ")) + " "
		lines = append(lines, format.Flow(lead, []string{s.field(entry.Row, role) + ",", "but " + sender + " has " + s.field(entry.Sent, role)})...)
	}
	return lines
}

func (s *tracePage) searched() []string {
	rows := make([][]string, len(s.Searched))
	for i, search := range s.Searched {
		when := "all time"
		switch {
		case !search.End.IsZero():
			when = s.clock.Between(search.Start, search.End)
		case !search.Start.IsZero():
			when = "from " + s.clock.Full(search.Start)
		}
		rows[i] = []string{sourceName(search.Source, search.Stage), format.Escape(search.Table), "by " + strings.ReplaceAll(search.By.String(), ",", " and") + ", " + when}
	}
	return format.Align("lll", rows)
}
