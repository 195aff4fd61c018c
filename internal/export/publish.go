package export

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"whrecon/internal/output"
	"whrecon/internal/output/html"

	"whrecon/internal/report"
	"whrecon/internal/store"
)

const withdrawTimeout = 30 * time.Second

// manifest is a report's list of files.
type manifest = map[string]report.File

// upload is a file that is ready to be written.
type upload struct {
	name    string
	content io.Reader
}

var pages = []struct {
	name  string
	write func(io.Writer, *report.Report) error
}{{pageName, html.Write}, {partnerPageName, html.WriteForPartner}}

// Publish fills report.Files, writes the files, and then report.json.
//
// There is no lock, which a killed run would leave behind. Instead, of two
// runs that race, one always sees the harm and withdraws the report: a file
// that is overwritten before report.json appears is caught by its author's
// read-back, and one overwritten later by the run that overwrote it.
func (e *Export) Publish(ctx context.Context, rep *report.Report) error {
	files := manifest{}
	var uploads []upload
	for _, staged := range e.files {
		file, err := staged.finish()
		if err != nil {
			return stagingError(err)
		}
		files[staged.name] = file
		uploads = append(uploads, upload{staged.name, staged.disk})
	}
	for _, page := range pages {
		var text bytes.Buffer
		if err := page.write(&text, rep); err != nil {
			return err
		}
		files[page.name] = report.File{SHA256: fmt.Sprintf("%x", sha256.Sum256(text.Bytes()))}
		uploads = append(uploads, upload{page.name, &text})
	}

	rep.Files = files
	var text bytes.Buffer
	if err := output.JSON(&text, rep); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if e.force {
		if err := e.store.Delete(ctx, ReportName); err != nil {
			return err
		}
	}

	touched, err := e.putFiles(ctx, uploads, files)
	if err == nil {
		err = e.createReport(ctx, text.Bytes())
	}
	if err == nil {
		err = e.readBack(ctx, files)
	}
	if err != nil && len(touched) > 0 {
		return e.withdraw(ctx, text.Bytes(), touched, err)
	}
	return err
}

// putFiles returns the files that it may have written, even if it fails.
func (e *Export) putFiles(ctx context.Context, uploads []upload, files manifest) (manifest, error) {
	touched := manifest{}
	for _, next := range uploads {
		// Another run may finish at any moment, and its files must then be left alone.
		if err := e.checkEmpty(ctx); err != nil {
			return touched, err
		}
		touched[next.name] = files[next.name]
		if err := e.store.Put(ctx, next.name, next.content); err != nil {
			return touched, err
		}
	}
	return touched, nil
}

func (e *Export) createReport(ctx context.Context, text []byte) error {
	err := e.store.Create(ctx, ReportName, text)
	if errors.Is(err, store.ErrExists) {
		return e.taken()
	}
	return err
}

func (e *Export) readBack(ctx context.Context, files manifest) error {
	for name, file := range files {
		hash := sha256.New()
		if err := e.copy(ctx, hash, name); err != nil {
			return err
		}
		if hex.EncodeToString(hash.Sum(nil)) != file.SHA256 {
			return e.raced()
		}
	}
	return nil
}

// withdraw follows a failure. It deletes report.json if that is this run's, or
// is another's and lists a file that this run has overwritten.
func (e *Export) withdraw(ctx context.Context, own []byte, touched manifest, cause error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	standing, err := e.store.Read(ctx, ReportName)
	switch {
	case errors.Is(err, store.ErrNotFound):
		return cause
	case err != nil:
		return fmt.Errorf("%w; do not trust a %s there, as it could not be checked", cause, ReportName)
	case bytes.Equal(standing, own):
	case lists(standing, touched):
		return cause
	default:
		cause = e.raced()
	}
	if err := e.store.Delete(ctx, ReportName); err != nil {
		return fmt.Errorf("%w; do not trust the %s there: %w", cause, ReportName, err)
	}
	return cause
}

// lists reports whether a report describes each of files as it is.
func lists(report []byte, files manifest) bool {
	var listed struct {
		Files manifest `json:"files"`
	}
	if json.Unmarshal(report, &listed) != nil {
		return false
	}
	for name, file := range files {
		if listed.Files[name] != file {
			return false
		}
	}
	return true
}

func (e *Export) copy(ctx context.Context, w io.Writer, name string) error {
	r, err := e.store.Get(ctx, name)
	if err != nil {
		return err
	}
	defer r.Close()
	if _, err := io.Copy(w, r); err != nil {
		return fmt.Errorf("reading back %s: %w", e.store.Location(name), err)
	}
	return nil
}
