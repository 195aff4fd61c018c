package statement

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"time"

	"whrecon/internal/output"
	"whrecon/internal/report"
	"whrecon/internal/spool"
	"whrecon/internal/store"
)

const withdrawTimeout = 30 * time.Second

// written has the hash of each file that this run may have put in the store.
type written map[string][]byte

// Publish writes the workbooks and pages, and then statement.json.
//
// As in an export, there is no lock for a killed run to leave behind. Of two
// runs that race, one always sees the harm and withdraws statement.json.
func (f *Files) Publish(ctx context.Context, statement *report.Statement) error {
	partners, err := f.partnersOf(statement)
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := output.JSON(&text, statement); err != nil {
		return err
	}
	disputes, err := spool.NewSections(f.disputes)
	if err != nil {
		return err
	}
	defer disputes.Close()

	files := written{}
	if err := f.putViews(ctx, view{statement: statement, zone: f.zone, sections: disputes}, partners, files); err != nil {
		return f.withdraw(ctx, text.Bytes(), files, err)
	}
	if err := f.finish(ctx, text.Bytes(), files); err != nil {
		return f.withdraw(ctx, text.Bytes(), files, err)
	}
	return nil
}

// partnersOf gives each partner its lines and its folder, and orders them by value.
func (f *Files) partnersOf(statement *report.Statement) ([]*partner, error) {
	for _, p := range f.partners {
		p.lines = nil
	}
	for _, line := range statement.Lines {
		p := f.partner(line.Value)
		p.lines = append(p.lines, line)
	}
	values := slices.Sorted(maps.Keys(f.partners))
	names := folders(values)
	partners := make([]*partner, len(values))
	for i, value := range values {
		partners[i] = f.partners[value]
		partners[i].folder = names[value]
		if err := partners[i].check(); err != nil {
			return nil, err
		}
	}
	return partners, nil
}

func (f *Files) putViews(ctx context.Context, blank view, partners []*partner, files written) error {
	whole := blank.of(partners...)
	if blank.statement.SplitBy == "" {
		return f.putForPartner(ctx, "", whole, files)
	}
	for _, p := range partners {
		if err := f.putForPartner(ctx, p.folder, blank.of(p), files); err != nil {
			return err
		}
	}
	whole.overview = true
	return f.put(ctx, WorkbookName, whole.writeWorkbook, files)
}

func (f *Files) putForPartner(ctx context.Context, folder string, v *view, files written) error {
	if err := f.put(ctx, path.Join(folder, WorkbookName), v.writeWorkbook, files); err != nil {
		return err
	}
	return f.put(ctx, path.Join(folder, PageName), v.writePage, files)
}

// put stages a file on local disk, so that a slow workbook keeps no upload waiting.
func (f *Files) put(ctx context.Context, name string, write func(context.Context, io.Writer) error, files written) error {
	disk, err := spool.TempFile()
	if err != nil {
		return fmt.Errorf("staging the statement: %w; TMPDIR chooses the folder", err)
	}
	defer disk.Close()
	hash := sha256.New()
	if err := write(ctx, io.MultiWriter(disk, hash)); err != nil {
		return fmt.Errorf("making %s: %w", name, err)
	}
	if _, err := disk.Seek(0, io.SeekStart); err != nil {
		return err
	}
	// Another run may finish at any moment, and its files must then be left alone.
	if err := f.checkEmpty(ctx); err != nil {
		return err
	}
	files[name] = hash.Sum(nil)
	return f.store.Put(ctx, name, disk)
}

func (f *Files) finish(ctx context.Context, text []byte, files written) error {
	if err := f.store.Create(ctx, JSONName, text); errors.Is(err, store.ErrExists) {
		return f.taken()
	} else if err != nil {
		return err
	}
	own, err := f.countOwn(ctx, files)
	if err == nil && own < len(files) {
		return f.raced()
	}
	return err
}

func (f *Files) raced() error {
	return fmt.Errorf("another run wrote to %s at the same time; run again, or give each run its own location", f.Location())
}

// countOwn counts the files that are as this run wrote them.
func (f *Files) countOwn(ctx context.Context, files written) (int, error) {
	own := 0
	for name, want := range files {
		object, err := f.store.Get(ctx, name)
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return 0, err
		}
		hash := sha256.New()
		_, err = io.Copy(hash, object)
		if err := errors.Join(err, object.Close()); err != nil {
			return 0, fmt.Errorf("reading back %s: %w", f.store.Location(name), err)
		}
		if bytes.Equal(hash.Sum(nil), want) {
			own++
		}
	}
	return own, nil
}

// withdraw follows a failure. It deletes statement.json if that is this run's, or is another's and stands over a file of this run.
func (f *Files) withdraw(ctx context.Context, text []byte, files written, cause error) error {
	if len(files) == 0 {
		return cause
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	standing, err := f.store.Read(ctx, JSONName)
	if errors.Is(err, store.ErrNotFound) {
		return cause
	}
	if err == nil && !bytes.Equal(standing, text) {
		var own int
		if own, err = f.countOwn(ctx, files); err == nil && own == 0 {
			return cause
		}
		cause = f.raced()
	}
	if err == nil {
		err = f.store.Delete(ctx, JSONName)
	}
	if err != nil {
		return fmt.Errorf("%w; do not trust a %s there: %w", cause, JSONName, err)
	}
	return cause
}
