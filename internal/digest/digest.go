// Package digest compares one side with a partner's, through files of keyed hashes. The file format is in digestfile.
package digest

import (
	"context"
	"errors"
	"io"
	"time"

	"whrecon/internal/digest/digestfile"
	"whrecon/internal/exec"
	"whrecon/internal/ladder"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/source"
	"whrecon/internal/trail"
)

// blockBytes is what a row costs the server while the IDs are summed into blocks.
const blockBytes = 400

// ExchangeRequest is one step of an exchange. Its Pair has only one side.
type ExchangeRequest struct {
	ladder.Request
	Key digestfile.Key
	// Out, if set, gets the file for the other party.
	Out io.Writer
}

// party is the one side of an exchange that is in reach.
type party struct {
	*ladder.Session
	side recon.Side
	key  digestfile.Key
	// header and blocks describe this side.
	header digestfile.Header
	blocks digestfile.Blocks
}

// Write writes the first file of an exchange, for the closed part of a window.
// If no hour has closed, it writes nothing and the verdict is open.
func Write(ctx context.Context, conns exec.Conns, req ExchangeRequest) (*report.Report, error) {
	p, err := newParty(ctx, conns, req, report.StepDigest, digestfile.Format2)
	if err != nil {
		return nil, err
	}
	p.setView(recon.NewGrid(req.Window, req.Pair.Zone).ClosedBy(p.Report.Watermark).End)
	if p.View.Grid.Empty() {
		p.Report.Verdict = report.Open
		return p.finish(), nil
	}
	if err := p.read(ctx); err != nil {
		return nil, err
	}
	if err := p.writeDigest(ctx, req.Out); err != nil {
		return nil, err
	}
	p.Report.Digest.Blocks.Total = 1 << p.header.Format.BitsFor(p.header.Author.Totals.UniqueIDs)
	return p.finish(), nil
}

func newParty(ctx context.Context, conns exec.Conns, req ExchangeRequest, step report.DigestStep, format digestfile.Format) (*party, error) {
	plan, err := source.Inspect(ctx, conns, req.Pair)
	if err != nil {
		return nil, err
	}
	halves, name := req.Key.ForWindow(req.Window)
	plan.UseKey(halves, name, format)
	p := &party{Session: ladder.NewSession(conns, plan, req.Request), side: req.Pair.OnlySide(), key: req.Key}
	p.Report.Digest = &report.DigestBasis{Step: step, Side: p.side, Limits: []string{}}
	*p.Report.Sources.Of(p.side.Other()) = recon.Source{Engine: "digest", Roles: plan.Rules.Compared}
	if tolerance := req.Pair.Tolerance; tolerance.IsPositive() {
		p.Warn("The tolerance of %s does not apply: a digest holds hashes, so any difference in money, however small, counts as one.", tolerance)
	}
	if err := p.MeasureWatermark(ctx); err != nil {
		return nil, err
	}
	terms := digestfile.Terms{
		Window: req.Window, MarginSeconds: int64(req.Pair.Margin / time.Second), MaxLatenessSeconds: int64(req.Pair.MaxLateness / time.Second),
		Roles: plan.Rules.Compared, CustomMoney: plan.Rules.CustomMoney.Sorted(), Compare: plan.Rules.Mode, FloatDigits: planner.FloatDigits,
	}
	terms.IDParts, terms.VersionIsTime = plan.IDShape()
	probe, err := exec.One(ctx, p.Trail, plan.KeyedHashProbe())
	if err != nil {
		return nil, err
	}
	terms.Probe = recon.Fingerprint(probe)
	p.header = digestfile.Header{Format: format, Terms: terms, Author: digestfile.Party{
		Side: p.side, Now: p.Report.Now, Watermark: p.Report.Watermark, Basis: p.Report.WatermarkBasis, FromFile: len(p.Pair.Files()) > 0,
	}}
	return p, nil
}

// setView makes the view end at until.
func (p *party) setView(until time.Time) {
	p.View = recon.View{
		Grid: recon.NewGrid(p.Window, p.Pair.Zone), Margin: p.Pair.Margin, MaxLateness: p.Pair.MaxLateness, Watermark: p.Report.Watermark,
		Began: recon.Latest(p.Now, p.Trail.Conns.For(p.side).ServerTime()),
	}
	p.View.Grid.End, p.header.Terms.Until, p.Report.Window.CheckedUntil = until, until, until
}

// read takes this side's control totals and blocks.
func (p *party) read(ctx context.Context) error {
	nullTimes, err := exec.One(ctx, p.Trail, p.Plan.CountNullTimes(p.side))
	if err != nil {
		return err
	}
	if nullTimes > 0 {
		p.Warn("The %s has rows with no occurred_at, which are in no window: %d.", p.side, nullTimes)
	}
	if err := p.ChooseBreakdowns(ctx, p.side); err != nil {
		return err
	}
	// The sender must be able to find this view again. At the receiver, a new row can only help.
	// A state that has been replaced would be gone by the time of the reply.
	if err := p.SetCutoff(ctx, p.side, p.side == recon.Sender && !p.Rules.Final.Sender); err != nil {
		return err
	}
	author := &p.header.Author
	if cutoff := p.View.Cutoffs.Of(p.side); cutoff.Hides {
		author.Unread = &recon.Period{Start: cutoff.After.UTC(), End: cutoff.Until.UTC()}
	}
	if err := p.CountSide(ctx, p.side, p.View.Grid.Hours()); err != nil {
		return err
	}
	p.Trail.Release(p.Counts, trail.Outcome{})
	t := &author.Totals
	*t = p.Totals.Of(p.side).Totals()
	repeated, err := p.sumBlocks(ctx, t.Rows)
	if err != nil {
		return err
	}
	whole := p.blocks.Whole()
	// A drill's fingerprint has no key, so it could be searched without one.
	t.UniqueIDs, t.Fingerprint, author.IDs = whole.IDs, recon.Fingerprint(whole.Contents), recon.Fingerprint(whole.Sum)
	t.Duplicates, t.Conflicts, author.Duplicated, author.Conflicted = repeated.Duplicates, repeated.Conflicts, repeated.Duplicated, repeated.Conflicted
	t.Delay, t.WithoutOccurredAt = *p.Delays.Of(p.side), nullTimes
	t.ByEventType, t.AmountMinor = recon.SpelledKeys(t.ByEventType), recon.SpelledKeys(t.AmountMinor)
	for role, money := range t.CustomMinor {
		t.CustomMinor[role] = recon.SpelledKeys(money)
	}
	p.withhold(t)
	*p.Report.Totals.Of(p.side) = *t
	return p.CountUnmapped(ctx)
}

// withhold keeps an ignored role out of what the other party is told.
func (p *party) withhold(t *recon.Totals) {
	if !p.Rules.Compared.Has(recon.EventType) {
		clear(t.ByEventType)
	}
	if !p.Rules.Compared.Has(recon.StatusVersion) {
		clear(t.ByStatusVersion)
	}
	if !p.Rules.Compared.Has(recon.AmountMinor) {
		clear(t.AmountMinor)
	}
}

// inSlices sums the window's IDs in slices that fit the server's memory. It calls reset before each try.
func (p *party) inSlices(rows uint64, reset func(), sum func(planner.Scope) error) error {
	for ; ; p.Memory /= 4 {
		var err error
		reset()
		for _, slice := range planner.Slices(rows*blockBytes, p.Memory) {
			if err = sum(planner.Scope{View: &p.View, Slice: slice}); err != nil {
				break
			}
		}
		if !errors.Is(err, exec.ErrMemory) || p.Memory/4 < ladder.MinMemory {
			return err
		}
	}
}

// sumBlocks sets the blocks.
func (p *party) sumBlocks(ctx context.Context, rows uint64) (repeated planner.Repeated, err error) {
	reset := func() { p.blocks, repeated = make(digestfile.Blocks, 1<<digestfile.MaxBits), planner.Repeated{} }
	err = p.inSlices(rows, reset, func(scope planner.Scope) error {
		return exec.Each(ctx, p.Trail.Always(&trail.Outcome{}), p.Plan.Blocks(scope, p.header.HasHistories()), func(sums planner.BlockSums) error {
			p.blocks[sums.Index].Add(sums.Block)
			repeated.Add(sums.Repeated)
			return nil
		})
	})
	return repeated, err
}

func (p *party) sumSketches(ctx context.Context, width uint16) (sketches digestfile.Sketches, err error) {
	sum := func(query planner.Query[planner.Entry[uint64, digestfile.Cell]], sketch digestfile.Sketch) error {
		return exec.Each(ctx, p.Trail.Always(&trail.Outcome{}), query, func(cell planner.Entry[uint64, digestfile.Cell]) error {
			sketch[cell.Key].Add(cell.Value)
			return nil
		})
	}
	err = p.inSlices(p.header.Author.Totals.Rows, func() { sketches = digestfile.NewSketches(width) }, func(scope planner.Scope) error {
		if err := sum(p.Plan.ClickSketch(scope, width), sketches.Clicks); err != nil || !p.Rules.Compared.Has(recon.PayloadHash) {
			return err
		}
		return sum(p.Plan.PayloadSketch(scope, width), sketches.Payloads)
	})
	return sketches, err
}

func (p *party) writeDigest(ctx context.Context, out io.Writer) (err error) {
	header, ids := p.header, p.header.Author.Totals.UniqueIDs
	header.Bits = header.Format.BitsFor(ids)
	var sketches digestfile.Sketches
	// They are summed after the blocks, so they have every ID that a reply can be read for.
	if header.HasSketches() {
		header.Width = digestfile.WidthFor(ids)
		if sketches, err = p.sumSketches(ctx, header.Width); err != nil {
			return err
		}
	}
	if err := p.warnOfGuesses(ctx); err != nil {
		return err
	}
	return digestfile.WriteDigest(out, p.key, header, p.blocks.Fold(header.Bits), sketches)
}

func (p *party) warnOfGuesses(ctx context.Context) error {
	ids, err := exec.All(ctx, p.Trail, p.Plan.SampleIDs(&p.View))
	if err != nil {
		return err
	}
	if kind := digestfile.Guessable(ids); kind != "" {
		p.Warn("The IDs look like %s, and hashing does not make predictable or personal IDs safe: whoever has the key can test guessed IDs "+
			"against this file and learn which of them you hold. Send it only to a party that may know them.", kind)
	}
	return nil
}

func (p *party) finish() *report.Report {
	r := p.Report
	r.Preparation, r.Trail = append([]report.Step{}, p.Trail.Preparation...), append([]report.Step{}, p.Trail.Steps...)
	return r
}
