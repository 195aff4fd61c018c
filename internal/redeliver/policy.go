package redeliver

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"whrecon/internal/classify"
	"whrecon/internal/config"
	"whrecon/internal/export"
	"whrecon/internal/recon"
	"whrecon/internal/redeliver/journal"
	"whrecon/internal/report"
)

// hold is a disposition, and a few words on it.
type hold struct {
	disposition report.Disposition
	detail      string
	until       time.Time
	// firm marks a hold that cannot be released yet, though its class can.
	firm bool
}

// decision has the messages to send, lowest version first, if its disposition is to_send.
type decision struct {
	hold
	messages []message
}

// policy decides an event's disposition from what was seen of it. It does no I/O.
type policy struct {
	rules           *recon.Rules
	pair            config.Pair
	export          *export.Heading
	allVersions     bool
	horizon, settle time.Duration
	released        []report.Disposition
	// currency, if set, is the only one to send.
	currency *string
	// customMoney lists the custom money roles that are sent.
	customMoney recon.Roles
	// chosen says that the user gave it, so that it holds for events with no money too.
	chosen bool
	// check says why messages do not fit the request or the file.
	check func([]message) []hold

	// run names this run in the journal, and began is its start by the real clock.
	run   string
	began time.Time
	// now is the present, and loaded how far the receiver's table is known to reach.
	now, loaded time.Time
}

func (j *policy) decide(e *reviewedEvent) decision {
	lacking := classify.With(j.rules).Unreceived(e.EventState)
	if final, found := j.final(e, lacking); found {
		return decision{hold: final}
	}
	if top := &lacking[len(lacking)-1]; j.currency != nil && top.Currency != *j.currency && (j.chosen || !top.Amount.Decimal.IsZero() || top.HasMoney(j.customMoney)) {
		return decision{hold: hold{disposition: report.DispositionOtherCurrency}}
	}
	if !j.allVersions {
		lacking = lacking[len(lacking)-1:]
	}
	lacking, holds := j.byJournal(e, lacking)
	messages := make([]message, len(lacking))
	for i := range lacking {
		messages[i] = message{id: e.ID, SentRow: &lacking[i], update: len(e.Received) > 0}
	}
	for _, h := range slices.Concat(j.byValue(lacking), holds, j.byTables(e, lacking), j.byAge(e), j.check(messages)) {
		if h.firm || !h.disposition.Releasable() || !slices.Contains(j.released, h.disposition) {
			return decision{hold: h}
		}
	}
	return decision{hold{disposition: report.DispositionToSend}, messages}
}

// byValue keeps one partner's event from going to another's address.
func (j *policy) byValue(lacking []classify.SentRow) (holds []hold) {
	for i := 0; i < len(lacking) && j.pair.SplitBy != ""; i++ {
		if value := recon.SpelledText(lacking[i].Text(j.pair.SplitBy)); !j.pair.Sends(value) {
			holds = append(holds, hold{disposition: report.HoldUnfit, firm: true,
				detail: fmt.Sprintf("its %s has another redeliver block; drill with --only %[1]s=%s and --out, and send that export", j.pair.SplitBy, value)})
		}
	}
	return holds
}

// final finds the reasons that nothing can overrule. Without one, something is owed.
func (j *policy) final(e *reviewedEvent, lacking []classify.SentRow) (hold, bool) {
	risked := e.past.Risked()
	switch {
	case len(lacking) == 0 && classify.With(j.rules).Reached(e.EventState, e.Version):
		return hold{disposition: report.HoldArrived}, true
	case len(e.Twins) > 0:
		return hold{disposition: report.HoldTwin, detail: e.Twins[0].String()}, true
	case e.isFurtherOn():
		return e.furtherOn(), true
	case len(e.Sent) == 0:
		return hold{disposition: report.HoldGone, detail: "the sender no longer has it"}, true
	case len(lacking) == 0 || j.rules.Newer(e.Version, lacking[len(lacking)-1].Version):
		return hold{disposition: report.HoldGone, detail: "the sender no longer has version " + e.Version.String()}, true
	case e.Stale && len(e.Received) == 0:
		return hold{disposition: report.HoldGone, detail: "the receiver had it at the time of the export, but not now"}, true
	case risked != nil && j.rules.Newer(risked.Rank(), lacking[len(lacking)-1].Rank()):
		return hold{disposition: report.HoldSuperseded, detail: "version " + risked.Rank().String() + " has been sent"}, true
	default:
		return hold{}, false
	}
}

// byJournal drops the versions that earlier sends have overtaken, and holds the
// event while one of those may be on its way: it would pay twice, or land last.
func (j *policy) byJournal(e *reviewedEvent, lacking []classify.SentRow) ([]classify.SentRow, []hold) {
	var holds []hold
	if risked := e.past.Risked(); risked != nil && !classify.With(j.rules).Reached(e.EventState, risked.Rank()) {
		isLatest := !j.rules.Newer(lacking[len(lacking)-1].Rank(), risked.Rank())
		own, doubtful := risked.Run == j.run, risked.Result == journal.InDoubt
		h := hold{detail: entryDetail(risked) + j.byOtherPair(risked), until: risked.Deadline.Add(j.settle)}
		// By the start of the run, not by now: of two runs at once, neither may release the other's.
		// Through a digest, only a reply from after that time can show that it never arrived.
		h.firm = !h.until.Before(j.began) || j.export.Digest != nil && !h.until.Before(j.export.Watermark)
		switch {
		case doubtful:
			h.disposition = report.HoldInDoubt
		case own && isLatest && risked.File != "":
			h = hold{disposition: report.DispositionWritten, detail: h.detail}
		case own && isLatest:
			h = hold{disposition: report.DispositionDelivered, detail: h.detail}
		case isLatest:
			h.disposition = report.HoldAlreadySent
		case !own:
			h.disposition = report.HoldEarlierSent
		}
		if h.disposition != "" {
			holds = append(holds, h)
		}
		for len(lacking) > 1 && (j.rules.Newer(risked.Version, lacking[0].Version) || !doubtful && !j.rules.Newer(lacking[0].Version, risked.Version)) {
			lacking = lacking[1:]
		}
	}
	if last := e.past.Answered(); last != nil && last.Result == journal.Refused && !j.rules.Newer(lacking[0].Rank(), last.Rank()) {
		holds = append(holds, hold{disposition: report.HoldResendRefused, detail: last.Detail, firm: last.Run == j.run || !last.At.Before(j.began)})
	}
	return lacking, holds
}

func (j *policy) byOtherPair(entry *journal.Entry) string {
	if strings.EqualFold(entry.Route.Pair, j.export.Pair) {
		return ""
	}
	return ", as pair " + entry.Route.Pair
}

func entryDetail(entry *journal.Entry) string {
	if entry.File != "" && entry.Result == journal.InDoubt {
		return "in " + entry.File + ", if that was written"
	}
	return entry.Detail
}

func (j *policy) byTables(e *reviewedEvent, lacking []classify.SentRow) (holds []hold) {
	add := func(disposition report.Disposition, detail string) {
		holds = append(holds, hold{disposition: disposition, detail: detail})
	}
	if j.export.Digest != nil {
		add(report.HoldDigest, "")
	}
	// The rows that made it unproven may have been merged away since, so what the export saw still counts.
	if reason := cmp.Or(e.Hidden, e.Unproven); reason != "" {
		add(report.HoldUnproven, reason.Meaning())
	}
	if e.RetryOf != "" {
		add(report.HoldRetry, "the same payload as "+e.RetryOf)
	}
	// A history that whrecon began is finished without being asked again.
	if resumed := j.allVersions && !e.Stale && e.past.Risked() != nil; len(e.Received) > 0 && !resumed {
		add(report.HoldStale, "the receiver has "+j.stateOf(&e.Received[len(e.Received)-1]))
	}
	// A log's rows expire, so what the export saw still counts.
	switch class := cmp.Or(e.Delivery.Class, e.Class); {
	case class == recon.Accepted || e.Class == recon.Accepted:
		add(report.HoldAccepted, "")
	case class == recon.UnknownAnswer:
		add(report.HoldUnknownAnswer, lastAnswer(e))
	case class == recon.Rejected:
		add(report.HoldRefused, lastAnswer(e))
	}
	if !e.Stale && slices.ContainsFunc(j.export.Causes, func(c report.Cause) bool {
		return c.Code == report.Truncated && !e.OccurredAt.Before(c.Start) && !e.OccurredAt.After(c.End)
	}) {
		add(report.HoldTruncated, "")
	}
	for _, row := range lacking {
		if classify.With(j.rules).Conflicts(e.EventState, row.Version) {
			add(report.HoldConflict, "")
		}
	}
	return holds
}

func (j *policy) stateOf(row *recon.Row) string {
	if j.rules.Compared.Has(recon.StatusVersion) {
		return "version " + row.Version.String()
	}
	return "the earlier state " + strconv.Quote(row.Status)
}

func lastAnswer(e *reviewedEvent) string {
	if e.Delivery.Attempts == 0 {
		return ""
	}
	return fmt.Sprintf("answered %s", e.Delivery.Last.Answer)
}

// byAge holds an event until the table reaches past the sender's last retry.
func (j *policy) byAge(e *reviewedEvent) []hold {
	var sent time.Time
	for _, row := range e.Sent {
		for _, t := range []time.Time{row.OccurredAt, row.RecordedAt, versionTime(row.Version)} {
			// A time far in the future is a mistake, which would hold the event for ever.
			if !t.After(j.began.Add(recon.CutoffHorizon)) {
				sent = recon.Latest(sent, t)
			}
		}
		if row.RecordedAt.IsZero() && row.Version.Kind != recon.TimeVersion && j.rules.Newer(row.Version, e.Version) {
			// Nothing dates this version, but the export did not have it.
			sent = recon.Latest(sent, j.export.Now)
		}
	}
	if over := sent.Add(j.horizon); over.After(j.loaded) {
		return []hold{{disposition: report.HoldYoung, until: over}}
	}
	if over := e.sentEarlier.Add(j.horizon); !e.sentEarlier.IsZero() && over.After(j.began) {
		return []hold{{disposition: report.HoldYoung, detail: "whrecon has sent it to an earlier stage", until: over}}
	}
	if shown := e.Delivery.Last.At.Add(j.settle); e.Delivery.Attempts > 0 && shown.After(j.now) {
		return []hold{{disposition: report.HoldYoung, detail: "the sender has just tried it again", until: shown}}
	}
	return nil
}
