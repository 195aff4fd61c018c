package html

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
)

type causeCard struct {
	Name, Events, Summary, Safeguard string
	Remedy                           string
	Resend                           bool
	Worth                            []string
	When, Where                      string
	Evidence, Config                 []fact
}

var segmentNames = map[recon.Role]string{
	recon.EventType: "type", recon.Geo: "GEO", recon.SenderID: "source", recon.Campaign: "campaign", recon.StatusVersion: "version",
}

func (v pageBuilder) causeCards() []causeCard {
	var cards []causeCard
	for _, cause := range v.Causes {
		card := causeCard{
			Name: capital(output.CauseTitle(cause)), Events: format.Counted(cause.Events, "event"),
			Summary: safeSentence(cause.Summary), Safeguard: safeSentence(cause.Safeguard),
			Remedy: capital(output.ResendAdvice(cause)), Resend: cause.Resend, When: v.Period(cause.Period),
		}
		for _, code := range cause.AmountMinor.Currencies() {
			minor := cause.AmountMinor[code]
			if !minor.IsZero() {
				card.Worth = append(card.Worth, format.Money(v.Exponents, code, minor))
			}
		}
		var where []string
		for _, role := range output.DimensionsIn(cause.Segment) {
			where = append(where, cmp.Or(segmentNames[role], string(role))+" "+format.Value(cause.Segment[role]))
		}
		card.Where = strings.Join(where, ", ")
		for _, name := range slices.Sorted(maps.Keys(cause.Evidence)) {
			card.Evidence = append(card.Evidence, evidence(name, cause.Evidence[name]))
		}
		for _, line := range cause.Config {
			card.Config = append(card.Config, fact{line.Under, format.Escape(line.Text)})
		}
		cards = append(cards, card)
	}
	return cards
}

// evidence takes the unit from the name.
func evidence(name string, n float64) fact {
	label := safeSentence(format.Words(name))
	switch {
	case strings.HasSuffix(name, "_seconds"):
		return fact{strings.TrimSuffix(label, " seconds"), duration(n)}
	case strings.Contains(name, "share"):
		return fact{label, format.Percent(n)}
	case math.Abs(n) < 1:
		return fact{label, strconv.FormatFloat(n, 'g', 2, 64)}
	default:
		return fact{label, format.GroupDigits(strconv.FormatFloat(math.Round(n*100)/100, 'f', -1, 64))}
	}
}

// deliveryLog is what the sender's log shows of the events that did not arrive.
type deliveryLog struct {
	Events, Attempts string
	Classes          *grid
	Answers          []fact
	Gaps             []string
}

const gapsShown = 10

var deliveryMeanings = map[recon.DeliveryClass]string{
	recon.Unanswered:    "Sent, but the receiver did not answer, or answered with a server error",
	recon.Throttled:     "Sent, but the receiver asked the sender to slow down",
	recon.NotSent:       "The log has no attempt to send them",
	recon.Rejected:      "Sent, and the receiver refused them",
	recon.Accepted:      "The receiver confirmed them, but does not have them",
	recon.UnknownAnswer: "Sent, with an answer that is neither success nor failure",
	recon.NotLogged:     "The log does not cover their time, so it proves nothing",
}

func (v pageBuilder) deliveryLog() *deliveryLog {
	d := v.Delivery
	if d == nil {
		return nil
	}
	log := &deliveryLog{
		Events: format.Counted(d.Events, "event"), Attempts: format.Counted(d.Attempts, "attempt"),
		Classes: &grid{Head: []gridCell{{Text: "Outcome"}, {Text: "Events"}, {"Meaning", "text"}}},
	}
	for _, class := range v.DeliveryClasses() {
		cells := []gridCell{{Text: format.Count(d.Classes[class])}, {deliveryMeanings[class], "text"}}
		log.Classes.Rows = append(log.Classes.Rows, gridRow{Name: capital(format.Words(class)), Cells: cells})
	}
	for _, answer := range largestFirst(d.LastAnswers) {
		name := format.Value(answer)
		if answer == "" {
			name = "no answer"
		}
		log.Answers = append(log.Answers, fact{name, format.Counted(d.LastAnswers[answer], "event")})
	}
	gaps, rest := format.Cut(d.Gaps, gapsShown)
	for _, gap := range gaps {
		log.Gaps = append(log.Gaps, v.Clock.Between(gap.Start, gap.End))
	}
	if rest > 0 {
		log.Gaps = append(log.Gaps, format.AndMore(rest))
	}
	return log
}

func largestFirst(counts map[string]uint64) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}
