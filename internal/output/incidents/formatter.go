// Package incidents writes the messages about an incident, for chats and for the terminal.
package incidents

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/monitor/notify"
	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// Formatter writes the text about one pair's incidents.
type Formatter struct {
	Zone      *time.Location
	Exponents recon.Exponents
	SplitBy   recon.Role
	output.Invocation
}

// causesPerMessage is how many causes fit a chat message.
const causesPerMessage = 3

// View is one incident, ready to show. The text that it returns is escaped for a terminal.
type View struct {
	Formatter
	history.Incident
	Clock format.Clock
}

// View prepares one incident for display in the pair's zone.
func (d Formatter) View(incident history.Incident) View {
	return View{d, incident, format.Clock{Zone: d.Zone, Window: incident.Window}}
}

// Name names a pair or, unless it is nil, one of its values.
func (d Formatter) Name(pair string, value *string) string {
	if value == nil {
		return pair
	}
	return fmt.Sprintf("%s %s=%s", pair, cmp.Or(d.SplitBy, "value"), format.Value(*value))
}

// Owner names the pair or the value whose incident it is.
func (s View) Owner() string { return s.Name(s.Pair, s.Value) }

// IncidentCommand is a command of some words on this incident's pair, with its value if it has one.
func (s View) IncidentCommand(words ...string) []string {
	if s.Value != nil {
		words = append(words, "--value", *s.Value)
	}
	return s.Command(words...)
}

// Message is the news of an incident, without its ID and data.
func (d Formatter) Message(incident history.Incident, news alert.News) notify.Message {
	s := d.View(incident)
	m := notify.Message{Pair: incident.Pair, Value: incident.ValueText(), Incident: incident.ID, Event: notify.Event(news)}
	m.Title = fmt.Sprintf("%s: incident %s %s: %s", s.Owner(), incident.ID, news, s.Headline())
	m.Lines = s.Facts()
	if !incident.Alerting {
		m.Lines = []notify.Line{{Label: "When", Text: s.interval()}, s.drillLine()}
	}
	return m
}

// Headline says how large the incident is, or was.
func (s View) Headline() string {
	switch {
	case !s.Alerting:
		return s.outcome()
	case s.Affected == 0 && s.has(alert.Overdue):
		return format.Counted(uint64(s.End.Sub(s.Start)/time.Hour), "hour") + " not checked"
	case s.Affected == 0:
		return "no traffic on either side"
	case s.Missing == s.Affected:
		return format.Counted(s.Missing, "event") + " missing"
	case s.Missing == 0:
		return format.Counted(s.Affected, "event") + " affected"
	default:
		return format.Counted(s.Affected, "event") + " affected, " + format.Count(s.Missing) + " of them missing"
	}
}

// outcome says why an incident no longer alerts.
func (s View) outcome() string {
	peak := format.Counted(s.PeakAffected, "event")
	switch {
	case !s.ClosedAt.IsZero() && s.Affected*2 <= s.PeakAffected:
		return "the missing events did not arrive, but the sender no longer has them; it had " + peak + " at its peak"
	case !s.ClosedAt.IsZero():
		return format.Counted(s.Affected, "event") + " still affected, which the new thresholds accept"
	case s.has(alert.Overdue):
		return "its hours are being checked again"
	case s.PeakAffected == 0:
		return "its hours have traffic now"
	case s.Affected == 0:
		return "no finding is left, of " + peak + " at its peak"
	default:
		return fmt.Sprintf("%s still affected, of %s at its peak, which is under the thresholds", format.Counted(s.Affected, "event"), format.Count(s.PeakAffected))
	}
}

func (s View) has(rule alert.Rule) bool {
	return slices.ContainsFunc(s.Reasons, func(r alert.Reason) bool { return r.Rule == rule })
}

// course says whether an alerting incident's loss goes on.
func (s View) course() string {
	switch {
	case !s.Alerting:
		return ""
	case s.Lasting:
		return "there is no sign yet that it has stopped"
	case s.Usual:
		return "it goes on at a steady rate, which now counts as normal; a rise will alert again"
	default:
		return "it has stopped; later hours are normal"
	}
}

func (s View) interval() string {
	return fmt.Sprintf("%s (%s)", s.Clock.Between(s.Start, s.End), s.Zone)
}

// Facts go from the most to the least important.
func (s View) Facts() []notify.Line {
	var lines []notify.Line
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, notify.Line{Label: label, Text: text})
		}
	}
	for _, reason := range s.Reasons {
		add("Why", s.reason(reason))
	}
	if slices.ContainsFunc(s.Reasons, func(r alert.Reason) bool { return r.FixedThresholds }) {
		add("Baseline", "not enough history to know what is normal, so the fixed thresholds apply")
	}
	add("When", s.interval()+s.firstAndLast())
	add("Now", s.course())
	add("At stake", strings.Join(format.Amounts(s.Exponents, s.AtStake), ", "))
	if s.Export == nil {
		if s.Affected > 0 {
			add("Export", "not written yet; the next run tries again")
		}
		add("Segments", s.SegmentNames(format.BodyWidth))
		return append(lines, s.drillLine())
	}
	first := s.Export.FirstSegment
	if first != nil && first.EventType+first.Geo != "" {
		add("First in", output.TypeGeo(first.EventType, first.Geo)+", in the hour from "+s.Clock.Short(first.Hour))
	}
	for _, cause := range s.Export.Causes[:min(len(s.Export.Causes), causesPerMessage)] {
		add("Cause", s.cause(cause))
	}
	lines = append(lines, notify.Line{Label: "Export", Text: format.Escape(s.Export.Location), Code: true}, s.drillLine())
	return append(lines, s.resendLines()...)
}

// resendLines wait for the loss to stop, since what is sent into it is lost again.
func (s View) resendLines() []notify.Line {
	stale := slices.ContainsFunc(s.Export.Causes, func(c report.Cause) bool { return c.Code == report.StaleVersion })
	if !s.Alerting || s.Lasting || s.Export.Findings[recon.Missing] == 0 && !stale {
		return nil
	}
	command := append(s.IncidentCommand("redeliver", s.Pair), "--incident", s.ID)
	if stale {
		command = append(command, "--release", string(recon.Stale))
	}
	return []notify.Line{
		{Label: "Resend", Text: format.ShellCommand(command...), Code: true},
		{Label: "Resend", Text: "That shows the plan; add --send to send it. Events that the sender may still retry are held back, and the plan says until when."},
	}
}

func (s View) firstAndLast() string {
	if s.Export == nil || s.Export.Period == nil || s.Export.Window != s.Window {
		return ""
	}
	return "; events " + output.ReportView{Clock: s.Clock}.Period(*s.Export.Period)
}

func (s View) cause(cause report.Cause) string {
	text := output.CauseTitle(cause)
	switch advice := output.ResendAdvice(cause); {
	case advice == "":
	case s.Lasting && cause.Code == report.Truncated:
		// While an outage lasts, it looks like data that ends early.
	case cause.Code == report.StaleVersion:
		text += " (resending will fix this only if the receiver accepts updates)"
	default:
		text += " (" + advice + ")"
	}
	return text + ": " + format.Escape(cause.Summary)
}

// SegmentNames lists as many affected segments as fit the width.
func (s View) SegmentNames(width int) string {
	var names []string
	for _, segment := range s.Segments {
		names = append(names, output.SegmentLabel(segment.Values()))
	}
	return format.ListedWithin(width, "", names, uint64(len(names)))
}

func (s View) drillLine() notify.Line {
	command := append(s.Command("drill", s.Pair), s.Clock.WindowFlags()...)
	if s.Value != nil {
		raw := recon.UnspelledTexts(*s.Value)
		command = append(command, "--only", string(s.SplitBy)+"="+raw[len(raw)-1])
	}
	return notify.Line{Label: "Drill", Text: format.ShellCommand(command...), Code: true}
}
