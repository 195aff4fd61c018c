package diagnose

import (
	"regexp"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

// signature is all that the rules need to know of an event. Events with the same signature are summed.
type signature struct {
	missing bool
	bin     recon.Bin
	// candidates has a bit for each of the questions' candidates that holds the event.
	candidates uint32
	class      recon.DeliveryClass
	click      clickFlaw

	rekeyed, replay bool
	// idLost marks a rekeyed event or a replay that has no real ID.
	idLost   bool
	unproven recon.Reason
	// unrecorded is an extra that an earlier stage of the funnel has.
	unrecorded bool
	// earlierDuplicate and earlierConflict came from an earlier hop of the funnel.
	earlierDuplicate, earlierConflict bool
	// stray is an extra that repeats nothing; beyond, one outside the sender's times.
	stray, beyond       bool
	duplicate, conflict bool
	mismatch            recon.MismatchKind
	statuses            recon.Sides[string]

	// respelled has the roles that differ only in spelling, and rounded marks amounts that differ only by rounding.
	respelled roleSet
	rounded   bool

	shift       time.Duration
	ratio       ratio
	otherChange bool
}

// noBin is for a signature that found no room.
const noBin recon.Bin = -1

type clickFlaw uint8

const (
	soundClick clickFlaw = iota
	emptyClick
	macroClick
)

var macro = regexp.MustCompile(`\{[^{}]*\}|%7[Bb].*%7[Dd]|^\[\w+\]$|^#\w+#$|^__\w+__$`)

func flawOf(clickID string) clickFlaw {
	switch {
	case clickID == "":
		return emptyClick
	case !isPlain(clickID) && macro.MatchString(clickID):
		return macroClick
	default:
		return soundClick
	}
}

// isPlain spares the usual click ID a regular expression.
func isPlain(text string) bool {
	for _, c := range []byte(text) {
		if c == '{' || c == '%' || c == '[' || c == '#' || c == '_' {
			return false
		}
	}
	return true
}

func (c *Diagnoser) read(f *recon.Finding) signature {
	k := signature{missing: f.Is(recon.Missing), rekeyed: f.Is(recon.Rekeyed), replay: f.ReplayOf != ""}
	c.readTwin(&k, f)
	if f.Is(recon.Unproven) {
		k.unproven = f.Unproven
	}
	if f.Delivery != nil {
		k.class = f.Delivery.Class
	}
	if k.missing || k.unproven != "" || f.Mismatch != nil && f.Mismatch.Kind == recon.Gap {
		k.bin, k.click = min(c.questions.Bins.Of(f.Where.OccurredAt), c.questions.Bins.Count-1), flawOf(f.Current.ClickID)
		// The bins span only the hours with missing events.
		if span := (recon.Window{Start: c.questions.Bins.Start, End: c.questions.Bins.StartOf(c.questions.Bins.Count)}); !k.missing && !span.Contains(f.Where.OccurredAt) {
			k.bin = noBin
		}
		for i, candidate := range c.questions.Candidates {
			if candidate.Holds(&f.Where) {
				k.candidates |= 1 << i
			}
		}
	}
	k.unrecorded, k.stray = f.Unrecorded, f.Extra != nil && !k.replay && !f.Unrecorded
	if k.stray {
		sent := c.report.Totals.Sender
		k.beyond = sent.MaxOccurredAt == nil || f.Where.OccurredAt.After(*sent.MaxOccurredAt) || f.Where.OccurredAt.Before(*sent.MinOccurredAt)
	}
	for _, repeat := range f.Repeats {
		k.duplicate = k.duplicate || repeat.Side == recon.Receiver
		k.conflict = k.conflict || repeat.Side == recon.Sender && repeat.Payloads > 1
	}
	if f.RepeatedEarlier {
		k.duplicate, k.conflict, k.earlierDuplicate, k.earlierConflict = false, false, f.Is(recon.Duplicate), f.Is(recon.Conflict)
	}
	if m := f.Mismatch; m != nil {
		k.mismatch = m.Kind
		statuses := recon.Sides[string]{Sender: m.Rows.Sender.Status, Receiver: m.Rows.Receiver.Status}
		if m.Kind == recon.StatusDiffers && !c.readSpelling(&k, recon.Status, statuses) {
			k.statuses = statuses
		}
	}
	c.readChanges(&k, f)
	return k
}

const (
	zoneStep = 15 * time.Minute
	// widestShift is from the last time zone to the first.
	widestShift = 26 * time.Hour
)

func (c *Diagnoser) readChanges(k *signature, f *recon.Finding) {
	for _, change := range f.Changes {
		sent, received := change.Rows.Sender, change.Rows.Receiver
		for _, role := range change.Fields {
			switch role {
			case recon.OccurredAt:
				shift := received.OccurredAt.Truncate(c.rules.TimePrecision).Sub(sent.OccurredAt.Truncate(c.rules.TimePrecision))
				if shift%zoneStep != 0 || shift.Abs() > widestShift || k.shift != 0 && k.shift != shift {
					k.otherChange = true
				} else {
					k.shift = shift
				}
			case recon.AmountMinor:
				c.readAmounts(k, change.Rows)
			default:
				values := recon.Sides[string]{Sender: sent.Text(role), Receiver: received.Text(role)}
				// A payload hash follows from any other difference.
				follows := role == recon.PayloadHash && (len(change.Fields) > 1 || f.Mismatch != nil)
				if c.rules.IsMoney(role) || !c.readSpelling(k, role, values) && !follows {
					k.otherChange = true
				}
			}
		}
	}
}

func (c *Diagnoser) readAmounts(k *signature, rows recon.Sides[recon.Row]) {
	switch ratio := ratioOf(rows.Sender.Amount, rows.Receiver.Amount); {
	case ratio == noRatio && c.readRounding(rows):
		k.rounded = true
	case ratio == noRatio, k.ratio != noRatio && k.ratio != ratio:
		k.otherChange = true
	default:
		k.ratio = ratio
	}
}

// ratio is the receiver's amount over the sender's, where it is a telling one.
type ratio float64

const (
	noRatio ratio = 0
	negated ratio = -1
)

var tellingRatios = []decimal.Decimal{
	decimal.New(1, 2), decimal.New(1, -2), decimal.New(-1, 0), decimal.New(1, 1), decimal.New(1, -1), decimal.New(1, 3), decimal.New(1, -3),
}

func ratioOf(sent, received decimal.NullDecimal) ratio {
	for _, factor := range tellingRatios {
		if sent.Valid && received.Valid && sent.Decimal.Mul(factor).Equal(received.Decimal) {
			return ratio(factor.InexactFloat64())
		}
	}
	return noRatio
}
