package output

import (
	"cmp"
	"slices"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

var causeNames = map[report.CauseCode]string{
	report.Outage:            "outage",
	report.RateLimited:       "rate limited",
	report.NeverSent:         "never sent",
	report.Refused:           "refused",
	report.AcceptedButAbsent: "accepted but absent",
	report.SegmentDropped:    "segment dropped",
	report.Replayed:          "replayed under a new ID",
	report.IDSpelling:        "ID spelled differently",
	report.IDLost:            "stored without its ID",
	report.NotProvable:       "arrival cannot be checked",
	report.NotIdempotent:     "stored more than once",
	report.StaleVersion:      "status out of date",
	report.StatusMapping:     "status mapped wrongly",
	report.TimeShift:         "times shifted",
	report.AmountUnits:       "amounts in different units",
	report.AmountSign:        "amounts with the opposite sign",
	report.AmountRounding:    "amounts rounded differently",
	report.ValueSpelling:     "values spelled differently",
	report.Truncated:         "data ends early",
	report.GapAtReceiver:     "gap in the receiver's records",
	report.GapAtSender:       "gap in the sender's records",
	report.RepeatedEarlier:   "repeated at an earlier hop",
	report.Unexplained:       "unexplained",
}

// CauseName is the name that people see for a cause.
func CauseName(code report.CauseCode) string { return cmp.Or(causeNames[code], format.Words(code)) }

// CauseTitle is a cause's name with its role, where the code alone does not tell it.
func CauseTitle(cause report.Cause) string {
	if cause.Code == report.ValueSpelling && cause.Role != "" {
		return "different spelling of " + format.Escape(string(cause.Role))
	}
	return CauseName(cause.Code)
}

// ResendAdvice is empty where the cause is unknown, since either answer would be a guess.
func ResendAdvice(cause report.Cause) string {
	switch {
	case cause.Code == report.Unexplained, cause.Code == report.NotProvable:
		return ""
	case cause.Resend:
		return "resending will fix this"
	default:
		return "resending will not fix this"
	}
}

// lossCauses are those that can leave an event missing.
var lossCauses = []report.CauseCode{
	report.Outage, report.RateLimited, report.NeverSent, report.Refused, report.AcceptedButAbsent, report.SegmentDropped, report.Truncated,
}

// resendInDoubt reports whether some missing events may be lost again, or paid twice, if they are sent again.
func (v ReportView) resendInDoubt() bool {
	d := v.Delivery
	if d != nil && d.Classes[recon.Accepted]+d.Classes[recon.Rejected] > 0 {
		return true
	}
	return slices.ContainsFunc(v.Causes, func(c report.Cause) bool { return !c.Resend && slices.Contains(lossCauses, c.Code) })
}

// Period leaves out the dates that the window already gives.
func (v ReportView) Period(p recon.Period) string {
	switch {
	case p.Start.IsZero():
		return ""
	case p.Start.Equal(p.End):
		return v.Clock.Short(p.Start)
	case v.Clock.SameDay(p.Start, p.End):
		return v.Clock.Short(p.Start) + " to " + v.Clock.TimeOfDay(p.End)
	default:
		return v.Clock.Between(p.Start, p.End)
	}
}

// deliveries follows lead with the log's classes.
func (v ReportView) deliveries(lead string) string {
	var classes []string
	for _, class := range v.DeliveryClasses() {
		classes = append(classes, format.Count(v.Delivery.Classes[class])+" "+format.Words(class))
	}
	if len(classes) == 0 {
		return lead + "no missing or stale event to look up"
	}
	return format.Listed(lead, classes, uint64(len(classes)))
}

// DeliveryClasses lists those that hold an event, the largest first.
func (v ReportView) DeliveryClasses() []recon.DeliveryClass {
	if v.Delivery == nil {
		return nil
	}
	events := v.Delivery.Classes
	classes := slices.DeleteFunc(slices.Clone(recon.AllDeliveryClasses), func(c recon.DeliveryClass) bool { return events[c] == 0 })
	slices.SortStableFunc(classes, func(a, b recon.DeliveryClass) int { return cmp.Compare(events[b], events[a]) })
	return classes
}
