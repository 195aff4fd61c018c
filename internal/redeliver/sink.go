package redeliver

import (
	"context"

	"whrecon/internal/config"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

// sink is how events reach the receiver: in requests or in files.
type sink interface {
	// check says why an event's messages cannot go this way.
	check([]message) []hold
	// batchSize is how many events one recheck should cover.
	batchSize() int
	// send takes a recheck at some events, and deals with the first few or all.
	send(context.Context, []recon.Lost) error
}

// noSink serves a dry run of a pair that has no redeliver block yet.
type noSink struct{ sink }

func (noSink) check([]message) []hold { return nil }

// shapeOf describes the sender, and refuses a block that asks for more than the pair compares.
func shapeOf(plan *planner.Plan, conf config.Redeliver) (senderShape, error) {
	sender := senderShape{roles: plan.Rules.Mapped.Sender, keyParts: plan.KeyParts(), version: plan.VersionKind(), amountUnit: recon.AmountMinor}
	sender.custom = plan.Rules.Roles.Custom()
	mapped := plan.Schema(recon.Sender).Roles
	if len(mapped[recon.Amount]) > 0 {
		sender.amountUnit = recon.Amount
	}
	for _, currency := range mapped[recon.Currency] {
		sender.currencySQL = currency.SQL
	}
	if conf.AllVersions && sender.version != recon.NoVersion && !plan.Rules.Compared.Has(recon.StatusVersion) {
		return sender, recon.Usagef("redeliver.versions: all needs status_version on both sides and not ignored, to see how far a history has arrived; use latest")
	}
	return sender, nil
}

func (r *run) chooseSink() (sink, *placeholderSet, error) {
	sender, err := shapeOf(r.rechecker.Plan, r.conf)
	switch {
	case err != nil:
		return nil, nil, err
	case len(r.req.Caps.AmountMinor) > 0 && !sender.roles.Has(recon.AmountMinor):
		return nil, nil, recon.Usagef("a cap on money needs the sender's amount; map sender.columns.amount, or remove the cap")
	}
	words := newPlaceholderSet(r.conf, sender, r.result.Exponents)
	var chosen sink
	switch {
	case r.req.Files != nil || !r.conf.URL.IsSet() && r.conf.File != nil:
		chosen, err = newFileSink(r, words)
	case r.conf.URL.IsSet():
		chosen, err = newHTTPSink(r, words)
	default:
		return noSink{}, words, nil
	}
	if err == nil && !words.carriesID(sender.keyParts) {
		r.warn("What is sent does not have the whole event_id. Unless another placeholder holds the ID, the events will arrive under new ones.")
	}
	return chosen, words, err
}
