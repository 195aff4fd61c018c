package digestfile

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"whrecon/internal/recon"
)

// Format numbers the layouts. A file is answered in its own, which its author is sure to read.
type Format uint8

// The formats.
const (
	Format1 Format = 1
	Format2 Format = 2
)

func (f Format) firstLine() string { return fmt.Sprintf("%s%d\n", signature, f) }

// Header is the readable part of a file.
type Header struct {
	Format Format `json:"-"`
	Terms  Terms  `json:"terms"`
	// Bits is how many leading bits of an ID's hash choose its block.
	Bits uint8 `json:"bits"`
	// Width is the number of cells in a lane of a digest's sketches.
	Width  uint16 `json:"width,omitempty"`
	Author Party  `json:"author"`
	// Answers is the author of the digest that a reply answers, and nil in a digest.
	Answers *Party `json:"answers,omitempty"`
	// Unprovable has the times for which the receiver cannot show that an event never arrived. The first that fits gives the reason.
	Unprovable []Span `json:"unprovable,omitempty"`
	// MergesClicks says that the receiver's table can keep one row of a click's events.
	MergesClicks bool `json:"merges_clicks,omitempty"`
}

// Span is a recon.UnprovableSpan as a reply spells it.
type Span struct {
	recon.Window
	Reason recon.Reason `json:"reason"`
}

// HasSketches reports whether the file is a digest that a reply will answer, of a format that has them.
func (h *Header) HasSketches() bool { return h.Format != Format1 && h.Author.Side == recon.Sender }

// HasHistories reports whether blocks have a second sum of rows, for want of a shared version.
func (h *Header) HasHistories() bool { return h.Format != Format1 && h.Terms.Unversioned() }

// Unversioned reports whether only their content tells an event's states apart.
func (t Terms) Unversioned() bool {
	return t.Compare == recon.Current && !t.Roles.Has(recon.StatusVersion)
}

// Terms are what the parties must agree on for their hashes to be comparable.
type Terms struct {
	Window recon.Window `json:"window"`
	// Until ends the part of the window that is covered.
	Until              time.Time   `json:"until"`
	MarginSeconds      int64       `json:"margin_seconds"`
	MaxLatenessSeconds int64       `json:"max_lateness_seconds"`
	Roles              recon.Roles `json:"roles"`
	// CustomMoney lists the custom roles among them that are money.
	CustomMoney   recon.Roles `json:"custom_money,omitempty"`
	IDParts       int         `json:"id_parts"`
	VersionIsTime bool        `json:"version_is_time"`
	Compare       recon.Mode  `json:"compare"`
	// FloatDigits is how many significant digits of a Float64 amount count. With 0, all do.
	FloatDigits int `json:"float_digits,omitempty"`
	// Probe is the warehouse's hash of a fixed text.
	Probe recon.Fingerprint `json:"probe"`
}

// Party is one side at the time that it was read.
type Party struct {
	Side      recon.Side           `json:"side"`
	Now       time.Time            `json:"now"`
	Watermark time.Time            `json:"watermark"`
	Basis     recon.WatermarkBasis `json:"watermark_basis"`
	Totals    recon.Totals         `json:"totals"`
	// FromFile marks a side that is a file, which may hold nothing beyond the window.
	FromFile bool `json:"from_file,omitempty"`
	// IDs is the sum of the IDs' hashes.
	IDs recon.Fingerprint `json:"ids"`
	// Duplicated and Conflicted count events, where the totals count rows and versions.
	Duplicated uint64 `json:"duplicated"`
	Conflicted uint64 `json:"conflicted"`
	// Unread is the span of recorded_at that was left out, with the end and without the start.
	Unread *recon.Period `json:"unread,omitempty"`
}

const (
	maxWindow = 367 * 24 * time.Hour
	// maxCount keeps sums of a partner's counts from wrapping.
	maxCount = 1 << 48
	// maxDigits is more than the warehouse's widest decimal has.
	maxDigits = 80
)

var reasons = []recon.Reason{recon.ReasonTTL, recon.ReasonDeleted, recon.ReasonReplaced, recon.ReasonOutsideFilter, recon.ReasonNotSearched}

func (h *Header) validate() error {
	t := h.Terms
	switch {
	case h.Bits > MaxBits:
		return fmt.Errorf("its blocks have more than %d bits", MaxBits)
	case h.Width > maxWidth || (h.Width > 0) != h.HasSketches():
		return errors.New("the width of its sketches is impossible")
	case slices.ContainsFunc(h.Unprovable, func(s Span) bool { return !slices.Contains(reasons, s.Reason) }):
		return errors.New("a reason is unknown")
	case t.Window.Empty() || t.Window.Start.Unix() < 1 || t.Window.End.Unix() >= 1<<32 || t.Window.End.Sub(t.Window.Start) > maxWindow:
		return errors.New("its window is empty, over a year long, or not between 1970 and 2106")
	case !t.Until.After(t.Window.Start) || t.Until.After(t.Window.End):
		return errors.New("the span that it covers is not a part of its window")
	case t.Window.Start.Nanosecond()+t.Window.End.Nanosecond()+t.Until.Nanosecond() > 0:
		return errors.New("its window is not in whole seconds")
	case t.Compare != recon.History && t.Compare != recon.Current:
		return errors.New("compare is neither history nor current")
	case !t.hasSoundRoles():
		return errors.New("its roles are unknown, repeated or out of order")
	case h.Answers == nil:
		return h.Author.validate()
	case h.Author.Side != recon.Receiver || h.Answers.Side != recon.Sender:
		return errors.New("it is a reply, but not the receiver's to the sender")
	default:
		return errors.Join(h.Author.validate(), h.Answers.validate())
	}
}

func (t Terms) hasSoundRoles() bool {
	custom := lacking(t.Roles, recon.DefaultRoles.Names())
	return slices.Equal(t.Roles, slices.Compact(t.Roles.Sorted())) && len(custom) <= recon.MaxCustomRoles && len(lacking(t.CustomMoney, custom)) == 0 &&
		!slices.ContainsFunc(custom, func(role recon.Role) bool { return !role.IsWellFormed() })
}

func (p *Party) validate() error {
	t := &p.Totals
	switch {
	case p.Side != recon.Sender && p.Side != recon.Receiver:
		return errors.New("its side is neither sender nor receiver")
	case p.Now.Unix() < 1 || p.Watermark.After(p.Now):
		return errors.New("its time is absent, or before its watermark")
	case max(t.Rows, t.UniqueIDs, t.WithoutEventID, p.Duplicated, p.Conflicted) > maxCount:
		return errors.New("a count is impossibly large")
	case len(t.ByEventType) > recon.MaxBreakdown || len(t.ByStatusVersion) > recon.MaxBreakdown:
		return errors.New("a breakdown has too many values")
	}
	amounts := slices.Collect(maps.Values(t.AmountMinor))
	for role, money := range t.CustomMinor {
		if !role.IsWellFormed() {
			return errors.New("a total is of an unknown role")
		}
		amounts = slices.AppendSeq(amounts, maps.Values(money))
	}
	for _, amount := range amounts {
		// A few bytes such as 1e9999 would be spelled out as a page of digits.
		if amount.Exponent() > maxDigits || amount.Exponent() < -maxDigits || amount.NumDigits() > 2*maxDigits {
			return errors.New("an amount has too many digits")
		}
	}
	return nil
}

// Agree holds the terms of a received file against the reader's own.
func (t Terms) Agree(own Terms) error {
	seconds := func(n int64) time.Duration { return time.Duration(n) * time.Second }
	switch {
	case t.MarginSeconds != own.MarginSeconds:
		return recon.Usagef("it was made with a margin of %s, and this pair's is %s; both parties must set the same margin",
			seconds(t.MarginSeconds), seconds(own.MarginSeconds))
	case t.MaxLatenessSeconds != own.MaxLatenessSeconds:
		return recon.Usagef("it was made with a max_lateness of %s, and this pair's is %s; both parties must set the same max_lateness",
			seconds(t.MaxLatenessSeconds), seconds(own.MaxLatenessSeconds))
	case !slices.Equal(t.Roles, own.Roles):
		return recon.Usagef("it compares other roles than this pair: only the file has [%s], and only this pair has [%s]; "+
			"map each of them on both sides, declaring a custom one under custom_roles, or add it to the ignore list of the party that has it", lacking(t.Roles, own.Roles), lacking(own.Roles, t.Roles))
	case !slices.Equal(t.CustomMoney, own.CustomMoney):
		return recon.Usagef("its custom money is [%s], and this pair's is [%s]; both parties must give a custom role the same kind", t.CustomMoney, own.CustomMoney)
	case t.IDParts != own.IDParts:
		return recon.Usagef("its event_id has %d parts and this side's has %d; both parties must list the same parts in the same order", t.IDParts, own.IDParts)
	case t.VersionIsTime != own.VersionIsTime:
		return recon.Usagef("status_version is a time for one party and an integer for the other; map the same kind, or ignore status_version on both sides")
	case t.Compare != own.Compare:
		return recon.Usagef("it was made with compare: %s, and this side can only use %s; both parties must set compare: current", t.Compare, own.Compare)
	case t.FloatDigits != own.FloatDigits:
		return recon.Usagef("it rounds amounts to %d digits, and this version of whrecon to %d; both parties must use the same version", t.FloatDigits, own.FloatDigits)
	case t.Probe != own.Probe:
		return recon.Usagef("the two warehouses hash the same text differently, so every event would look lost; " +
			"check both against the test vector of the digest format")
	default:
		return nil
	}
}

// lacking lists the roles that other does not have.
func lacking(roles, other recon.Roles) recon.Roles {
	return slices.DeleteFunc(slices.Clone(roles), other.Has)
}
