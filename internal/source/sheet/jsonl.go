package sheet

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"whrecon/internal/recon"
)

// jsonLines reads the whole file for its header, since any line may bring a new key.
func (r *Reader) jsonLines(ctx context.Context, input Input) ([]*part, error) {
	p := &part{name: input.Name, unit: "line", typed: true, sparse: true}
	keys := map[string]int{}
	p.open = func() (rows, error) {
		t, err := r.openText(input)
		if err != nil {
			return nil, err
		}
		o := &objects{text: t, part: p, keys: keys, decoder: new(jsontext.Decoder)}
		if err := o.start(); err != nil {
			t.close()
			return nil, err
		}
		return o, nil
	}
	all, err := p.open()
	if err != nil {
		return nil, err
	}
	defer all.close()
	for err == nil && len(p.header) <= maxColumns {
		_, _, err = all.next()
		if err == nil {
			err = ctx.Err()
		}
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case len(p.header) == 0:
		return nil, recon.Usagef("%s has no rows, and so no keys; get the file again", input.Name)
	}
	return []*part{p}, nil
}

// objects is the rows of a JSON Lines file, or of a JSON array. A number keeps its own digits.
type objects struct {
	*text
	part    *part
	keys    map[string]int
	decoder *jsontext.Decoder

	// array is nil unless the file is one.
	array *jsontext.Decoder

	line    int
	cells   []string
	numbers []bool
}

// start enters the file's array, if it is one.
func (o *objects) start() (err error) {
	if o.rest, err = o.text.next(); errors.Is(err, io.EOF) {
		return nil
	}
	if err == nil && o.ends == endsArray {
		o.array, o.part.unit = jsontext.NewDecoder(o.text), "object"
		_, err = o.array.ReadToken()
	}
	return err
}

func (o *objects) next() (cells []string, line int, err error) {
	read, advice := o.nextLine, "the file needs one on each line, or one array of them"
	if o.array != nil {
		read, advice = o.nextElement, "if the file is cut short get it again"
	}
	object, err := read()
	if errors.Is(err, recon.ErrUsage) || err == nil && object == nil {
		return nil, 0, cmp.Or(err, io.EOF)
	}
	if err == nil {
		err = o.decode(object)
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		err = syntax.Err
	}
	if err != nil {
		return nil, 0, recon.Usagef("%s is not one whole JSON object (%s); %s", o.part.place(o.line), err.Error(), advice)
	}
	return o.cells, o.line, nil
}

// nextLine and nextElement return nil at the end.
func (o *objects) nextLine() (object []byte, err error) {
	for len(object) == 0 {
		if len(o.rest) == 0 {
			if o.rest, err = o.text.next(); errors.Is(err, io.EOF) {
				return nil, nil
			} else if err != nil {
				return nil, err
			}
		}
		object, o.rest, _ = bytes.Cut(o.rest, []byte{'\n'})
		object = bytes.TrimSpace(object)
		o.line++
	}
	return object, nil
}

func (o *objects) nextElement() ([]byte, error) {
	o.line, o.taken = o.line+1, 0
	if o.array.PeekKind() != ']' {
		return o.array.ReadValue()
	}
	if _, err := o.array.ReadToken(); err != nil {
		return nil, err
	}
	if _, err := o.array.ReadToken(); !errors.Is(err, io.EOF) {
		return nil, cmp.Or(err, errors.New("there is text after the array"))
	}
	return nil, nil
}

func (o *objects) decode(object []byte) error {
	clear(o.cells)
	o.decoder.Reset(bytes.NewBuffer(object))
	if token, err := o.decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return errors.New("it does not start with {")
	}
	for o.decoder.PeekKind() != '}' {
		key, err := o.decoder.ReadToken()
		if err != nil {
			return err
		}
		if err := o.decodeValue(o.cellOf(key.String())); err != nil {
			return err
		}
	}
	if _, err := o.decoder.ReadToken(); err != nil {
		return err
	}
	if int(o.decoder.InputOffset()) != len(object) {
		return errors.New("there is text after it")
	}
	return nil
}

func (o *objects) cellOf(key string) int {
	cell, known := o.keys[key]
	if !known {
		cell = len(o.keys)
		o.keys[key], o.part.header = cell, append(o.part.header, key)
	}
	for len(o.cells) < len(o.keys) {
		o.cells, o.numbers = append(o.cells, ""), append(o.numbers, false)
	}
	return cell
}

func (o *objects) decodeValue(cell int) error {
	kind := o.decoder.PeekKind()
	o.numbers[cell] = kind == '0'
	if kind == '"' {
		token, err := o.decoder.ReadToken()
		if err == nil {
			o.cells[cell] = token.String()
		}
		return err
	}
	value, err := o.decoder.ReadValue()
	if kind != 'n' {
		o.cells[cell] = string(value)
	}
	return err
}

func (o *objects) value(cell int, _ kind) (string, bool, error) {
	if cell >= len(o.cells) {
		return "", false, nil // a line with no keys came first
	}
	return o.cells[cell], o.numbers[cell], nil
}
