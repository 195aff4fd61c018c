package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"whrecon/internal/output"
	"whrecon/internal/output/html"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/store"
)

const (
	funnelName     = "funnel.json"
	funnelPageName = "funnel.html"
)

// Funnel is a funnel's page in the making, with an export beneath it for each hop.
type Funnel struct {
	store *store.Store
	// Hops are in the order of the names that were given.
	Hops []*Export
}

// BeginFunnel checks every hop's location before any is drilled. The caller must Close the result.
func BeginFunnel(ctx context.Context, location string, hops []string, roles recon.RoleList, force bool) (*Funnel, error) {
	place, err := store.Open(ctx, location)
	if err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	f := &Funnel{store: place}
	if err := f.begin(ctx, hops, roles, force); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *Funnel) begin(ctx context.Context, hops []string, roles recon.RoleList, force bool) error {
	taken, err := f.store.Exists(ctx, funnelName)
	if err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	if taken && !force {
		return recon.Usagef("--out: %s already holds a funnel; pass --force to replace it, or choose another location", f.store.Location(""))
	}
	for _, hop := range hops {
		files, err := Begin(ctx, f.store.Location(hop), roles, force)
		if err != nil {
			return err
		}
		f.Hops = append(f.Hops, files)
	}
	if !taken {
		return nil
	}
	// If this run is cut short, the old page must not stand above new exports.
	return errors.Join(f.store.Delete(ctx, funnelName), f.store.Delete(ctx, funnelPageName))
}

// Publish writes the page, and then the JSON.
func (f *Funnel) Publish(ctx context.Context, funnel *report.Funnel) error {
	var page, text bytes.Buffer
	if err := errors.Join(html.WriteFunnel(&page, funnel), output.JSON(&text, funnel)); err != nil {
		return err
	}
	if err := f.store.Put(ctx, funnelPageName, &page); err != nil {
		return err
	}
	return f.store.Put(ctx, funnelName, &text)
}

// Close frees the hops' staged files.
func (f *Funnel) Close() error {
	var errs []error
	for _, hop := range f.Hops {
		errs = append(errs, hop.Close())
	}
	return errors.Join(errs...)
}
