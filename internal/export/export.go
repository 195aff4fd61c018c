// Package export writes a drill's findings and its report to a folder or S3.
//
// Findings are staged in temporary files as they stream in. Nothing is
// published until the drill has succeeded, and report.json comes last.
package export

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"whrecon/internal/recon"
	"whrecon/internal/store"
)

const (
	// ReportName is the file that marks an export as finished.
	ReportName      = "report.json"
	pageName        = "report.html"
	partnerPageName = "partner.html"
	probeName       = ".whrecon-probe"
)

// Export is one export in the making. It is not safe for concurrent use.
type Export struct {
	store *store.Store
	force bool
	files []*stagedFile
}

// Begin checks the location, so that a mistake costs no drill. With force, a
// finished export there will be replaced. The caller must Close the result.
func Begin(ctx context.Context, location string, roles recon.RoleList, force bool) (*Export, error) {
	place, err := store.Open(ctx, location)
	if err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	e := &Export{store: place, force: force}
	if err := e.check(ctx); err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	if err := e.stage(roles); err != nil {
		return nil, errors.Join(stagingError(err), e.Close())
	}
	return e, nil
}

func (e *Export) check(ctx context.Context) error {
	if !e.force {
		if err := e.checkEmpty(ctx); err != nil {
			return err
		}
	}
	// Only a write shows that writing is allowed.
	if err := e.store.Put(ctx, probeName, strings.NewReader("")); err != nil {
		return err
	}
	// Keys that may not delete are enough unless an export is to be replaced.
	if err := e.store.Delete(ctx, probeName); err != nil && e.force {
		return err
	}
	return nil
}

// checkEmpty fails if a finished export stands at the location.
func (e *Export) checkEmpty(ctx context.Context) error {
	taken, err := e.store.Exists(ctx, ReportName)
	if err == nil && taken {
		return e.taken()
	}
	return err
}

func (e *Export) taken() error {
	if e.force {
		return e.raced()
	}
	return recon.Usagef("%s already holds a finished export; pass --force to replace it, or choose another location", e.Location())
}

func (e *Export) raced() error {
	return fmt.Errorf("another run wrote to %s at the same time; run again, or give each run its own location", e.Location())
}

func (e *Export) stage(roles recon.RoleList) error {
	for _, file := range findingFiles(roles) {
		staged, err := newStagedFile(file)
		if err != nil {
			return err
		}
		e.files = append(e.files, staged)
	}
	return nil
}

func stagingError(err error) error {
	return fmt.Errorf("staging the export: %w; TMPDIR chooses the folder", err)
}

// Add stages a finding in each file that it belongs to.
func (e *Export) Add(finding *recon.Finding) error {
	for _, file := range e.files {
		if err := file.add(finding); err != nil {
			return stagingError(err)
		}
	}
	return nil
}

// Location is the folder or URL of the export.
func (e *Export) Location() string { return e.store.Location("") }

// Close frees the staged files, published or not.
func (e *Export) Close() error {
	var errs []error
	for _, file := range e.files {
		errs = append(errs, file.disk.Close())
	}
	return errors.Join(errs...)
}
