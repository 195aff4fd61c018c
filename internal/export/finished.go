package export

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/spool"
	"whrecon/internal/store"
)

const (
	missingName  = "missing.jsonl"
	mismatchName = "status_mismatch.jsonl"
	unprovenName = "unproven.jsonl"
	drillAgain   = "drill again with --out for a new one"
)

// Finished is an export that has been read back and checked.
type Finished struct {
	Heading
	Location string
	// Place is the export's folder or prefix, open.
	Place *store.Store
	// lost has the missing events, oldest first, then the stale ones, and then the unproven ones.
	lost *spool.Sorter
}

// Heading is the part of report.json that says what an export is of.
type Heading struct {
	Pair      string                    `json:"pair"`
	Window    report.CheckedWindow      `json:"window"`
	Only      []recon.Filter            `json:"only"`
	Now       time.Time                 `json:"now"`
	Watermark time.Time                 `json:"watermark"`
	Sources   recon.Sides[recon.Source] `json:"sources"`
	Causes    []report.Cause            `json:"causes"`
	Files     manifest                  `json:"files"`
	// Digest is set when the receiver was seen only through its reply to a digest.
	Digest *report.DigestBasis `json:"digest"`
}

// Read checks every file of an export against its report, and keeps the lost
// events on local disk. The caller must Close the result.
func Read(ctx context.Context, location string) (*Finished, error) {
	// People point at the report as often as at its folder.
	if folder, found := strings.CutSuffix(location, "/"+ReportName); found {
		location = folder
	}
	place, err := store.Open(ctx, location)
	if err != nil {
		return nil, err
	}
	f := &Finished{Location: place.Location(""), Place: place, lost: spool.NewSorter()}
	if err := f.read(ctx); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *Finished) read(ctx context.Context) error {
	if err := f.readHeading(ctx, f.Place); err != nil {
		return err
	}
	lines := newLostLines()
	defer lines.byID.Close()
	for _, name := range slices.Sorted(maps.Keys(f.Files)) {
		if err := f.readFile(ctx, f.Place, name, lines); err != nil {
			return err
		}
	}
	return lines.gather(f.lost)
}

func (f *Finished) readHeading(ctx context.Context, place *store.Store) error {
	text, err := place.Read(ctx, ReportName)
	if errors.Is(err, store.ErrNotFound) {
		if isFunnel, _ := place.Exists(ctx, funnelName); isFunnel {
			return recon.Usagef("%s is a whole funnel; give the export of one hop, which is a folder inside it", f.Location)
		}
		return recon.Usagef("%s has no %s, so it is not a finished export; give the place that `drill --out` wrote", f.Location, ReportName)
	}
	if err != nil {
		return err
	}
	err = recon.DecodeStored(text, report.Format, &f.Heading)
	if errors.As(err, new(recon.FormatError)) {
		return recon.Usagef("%s: %w; use the version that made it, or %s", place.Location(ReportName), err, drillAgain)
	}
	if err == nil && (f.Pair == "" || f.Window.Empty() || f.Files[missingName].SHA256 == "" || f.Files[mismatchName].SHA256 == "") {
		err = errors.New("it lacks its pair, its window or its list of files")
	}
	if err != nil {
		return recon.Usagef("%s is not an export's report: %w; %s", place.Location(ReportName), err, drillAgain)
	}
	return nil
}

// readFile parses the same bytes that it hashes, so that a file cannot change in between.
func (f *Finished) readFile(ctx context.Context, place *store.Store, name string, lines *lostLines) error {
	file, err := place.Get(ctx, name)
	if errors.Is(err, store.ErrNotFound) {
		return recon.Usagef("%s is gone, so the export is not whole; %s", place.Location(name), drillAgain)
	}
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	var unreadable error
	if name == missingName || name == mismatchName || name == unprovenName {
		unreadable = lines.read(io.TeeReader(file, hash), name)
	}
	if unreadable != nil && !errors.Is(unreadable, recon.ErrUsage) {
		return fmt.Errorf("reading %s: %w", place.Location(name), unreadable)
	}
	if _, err := io.Copy(hash, file); err != nil {
		return fmt.Errorf("reading %s: %w", place.Location(name), err)
	}
	if hex.EncodeToString(hash.Sum(nil)) != f.Files[name].SHA256 {
		return recon.Usagef("%s has changed since it was exported: its SHA-256 is not the one in %s; %s, with --only to leave events out",
			place.Location(name), ReportName, drillAgain)
	}
	if unreadable != nil {
		return fmt.Errorf("%s: %w; %s", place.Location(name), unreadable, drillAgain)
	}
	return nil
}

// Lost has a record for each missing, stale or unproven event, which spool.Decoder.Lost reads.
func (f *Finished) Lost() *spool.Sorter { return f.lost }

// Close frees the local disk.
func (f *Finished) Close() {
	f.lost.Close()
}
