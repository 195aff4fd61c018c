package incidents

import (
	"fmt"
	"strings"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

var kindWords = map[recon.Kind]string{
	"":                   "affected",
	recon.Missing:        "missing",
	recon.Rekeyed:        "stored under another ID",
	recon.Unproven:       "not found",
	recon.Extra:          "extra",
	recon.Duplicate:      "stored twice",
	recon.Conflict:       "with copies that differ",
	recon.StatusMismatch: "with a wrong status",
	recon.Changed:        "changed",
	recon.Unkeyed:        "with no ID",
}

func (s View) reason(r alert.Reason) string {
	when := "in the hour from " + s.Clock.Short(r.Start)
	if r.Span() {
		when = "from " + output.ReportView{Clock: s.Clock}.Period(recon.Period(r.Window))
	}
	switch r.Rule {
	case alert.Silence:
		return fmt.Sprintf("neither side has a row %s, which usually has about %s", when, format.Count(r.UsualRows))
	case alert.Overdue:
		return s.overdue(r)
	case alert.Money:
		return s.money(r, when)
	default:
		return s.share(r, when)
	}
}

func (s View) overdue(r alert.Reason) string {
	since := s.Clock.Full(s.Start)
	switch {
	case r.File == "":
		return "no hour after " + since + " could be checked; look at the job's errors, and check that new rows still arrive"
	case r.Span():
		return fmt.Sprintf("the %s's file is overdue: it covers nothing after %s", r.File, since)
	default:
		return fmt.Sprintf("the %s's files have no rows for %s, but the other side has some", r.File, r.Start.In(s.Zone).Format(time.DateOnly))
	}
}

func (s View) money(r alert.Reason, when string) string {
	text := fmt.Sprintf("%s at stake %s; the limit is %s", format.Money(s.Exponents, r.Currency, r.Amount), when, format.Money(s.Exponents, r.Currency, r.LimitAmount))
	if r.NormalAmount.IsPositive() {
		text += " above the normal " + format.Money(s.Exponents, r.Currency, r.NormalAmount.Round(0))
	}
	if r.UsualDay.IsPositive() {
		text += ", since a usual day has " + format.Money(s.Exponents, r.Currency, r.UsualDay)
	}
	return text
}

func (s View) share(r alert.Reason, when string) string {
	if r.Segment != "" {
		var names []string
		for _, segment := range append([]report.Segment{r.Segment}, r.Also...) {
			names = append(names, output.SegmentLabel(segment.Values()))
		}
		when = "in " + strings.Join(names, " or ") + ", " + when
	}
	text := fmt.Sprintf("%s of %s %s (%s) %s", format.Count(r.Events), format.Count(max(r.Among, r.Events)), kindWords[r.Kind], format.Percent(r.Share()), when)
	switch {
	case r.Events < r.LimitEvents:
		return text + "; this continues what the hours before show"
	case r.MaxShare > 0:
		text += fmt.Sprintf("; the limit is %s, since alert.max_share is %s", format.Count(r.LimitEvents), format.Percent(r.MaxShare))
	case r.FixedThresholds:
		text += "; the limit is " + format.Count(r.LimitEvents)
	default:
		text += fmt.Sprintf("; the limit is %s, and %s is normal", format.Count(r.LimitEvents), format.Percent(r.NormalShare))
	}
	if r.Unnamed > 0 {
		text += "; it includes " + format.Counted(uint64(r.Unnamed), "more segment") + " over the limit"
	}
	if r.LateShare > 0 {
		text += "; at that age " + format.Percent(r.LateShare) + " are usually late, not lost"
	}
	return text
}
