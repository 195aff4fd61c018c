// Package statement writes a statement's workbooks, pages and JSON to a folder or S3.
//
// Disputes wait on disk as they stream in. Nothing is published until the lines
// are known and agree with them, and statement.json comes last.
package statement

import (
	"context"
	"fmt"
	"strings"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/spool"
	"whrecon/internal/store"
)

const (
	// JSONName is the file that marks a statement as finished.
	JSONName = "statement.json"
	// WorkbookName and PageName are the same in every folder.
	WorkbookName = "statement.xlsx"
	PageName     = "statement.html"
	probeName    = ".whrecon-probe"
)

// Files is one statement's files in the making. It is not safe for concurrent use.
type Files struct {
	store    *store.Store
	zone     *time.Location
	disputes *spool.Sorter
	partners map[string]*partner
	record   spool.Encoder
}

// Begin checks the location, so that a mistake costs no long work. The caller must Close the result.
func Begin(ctx context.Context, location string, zone *time.Location) (*Files, error) {
	place, err := store.Open(ctx, location)
	if err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	f := &Files{store: place, zone: zone, disputes: spool.NewSorter(), partners: map[string]*partner{}}
	if err := f.checkEmpty(ctx); err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	// Only a write shows that writing is allowed.
	if err := place.Put(ctx, probeName, strings.NewReader("")); err != nil {
		return nil, fmt.Errorf("--out: %w", err)
	}
	_ = place.Delete(ctx, probeName) // Keys that may not delete are enough.
	return f, nil
}

// checkEmpty fails if a finished statement stands at the location.
func (f *Files) checkEmpty(ctx context.Context) error {
	taken, err := f.store.Exists(ctx, JSONName)
	if err == nil && taken {
		return f.taken()
	}
	return err
}

func (f *Files) taken() error {
	return recon.Usagef("%s already holds a finished statement; choose another location", f.Location())
}

// Add keeps a copy of a dispute. A value's disputes are shown in the order in which they are added.
func (f *Files) Add(dispute *report.Dispute) error {
	p := f.partner(dispute.Value)
	p.count(dispute)
	f.record = encode(f.record[:0], dispute)
	return f.disputes.Add(spool.Encoder(nil).Number(p.section), f.record)
}

func (f *Files) partner(value string) *partner {
	p := f.partners[value]
	if p == nil {
		p = &partner{value: value, section: uint64(len(f.partners)), tallies: map[report.LineKey]*tally{}}
		f.partners[value] = p
	}
	return p
}

// Location is the folder or URL of the files.
func (f *Files) Location() string { return f.store.Location("") }

// Close frees the disputes, published or not.
func (f *Files) Close() error {
	f.disputes.Close()
	return nil
}
