package documents

import (
	"cmp"
	"math"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/enums"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/responses"
	"github.com/klippa-app/go-pdfium/structs"
)

const (
	// A page is a scan if it has no more text than a stamp, and pictures cover scanShare of it.
	maxStampCharacters = 200
	scanShare          = 0.4
	// maxObjectsSeen bounds the search for images on a page such as a map.
	maxObjectsSeen = 2000
	// cellGap is the space, in font sizes, that parts the cells of a table and not the words of a line.
	cellGap = 0.9
	// endOfLineHyphen is how PDFium gives a hyphen that ends a line.
	endOfLineHyphen = 0x02
)

type pdfPage struct {
	spans []span
	// remarks are the form's entries and the comments.
	remarks                      []string
	isScan, hasImages, isDamaged bool
}

func (e *pdfEngine) page(page requests.Page) (found pdfPage, err error) {
	if found.spans, err = e.spans(page); err != nil {
		return found, err
	}
	art, err := e.artwork(page)
	if err != nil {
		return found, err
	}
	switch legible, illegible := countCharacters(found.spans); {
	case illegible > legible: // Its fonts do not say which letters they draw.
		found.spans, found.isScan = nil, true
	case legible == 0 && art.objects > 0, legible <= maxStampCharacters && art.share >= scanShare:
		found.isScan = true
	default:
		found.hasImages = art.images > 0
	}
	found.remarks, err = e.remarks(page)
	return found, err
}

func countCharacters(spans []span) (legible, illegible int) {
	for _, one := range spans {
		for _, character := range one.text {
			if character == unicode.ReplacementChar || !unicode.IsGraphic(character) {
				illegible++
			} else if character != ' ' {
				legible++
			}
		}
	}
	return legible, illegible
}

// artwork is what a page has besides text.
type artwork struct {
	objects, images int
	// share is how much of the page its images, and groups that may hold some, cover.
	share float64
}

func (e *pdfEngine) artwork(page requests.Page) (found artwork, _ error) {
	objects, err := e.FPDFPage_CountObjects(&requests.FPDFPage_CountObjects{Page: page})
	if err != nil {
		return found, err
	}
	size, err := e.GetPageSize(&requests.GetPageSize{Page: page})
	if err != nil {
		return found, err
	}
	for index := range min(objects.Count, maxObjectsSeen) {
		object, err := e.FPDFPage_GetObject(&requests.FPDFPage_GetObject{Page: page, Index: index})
		if err != nil {
			return found, err
		}
		kind, err := e.FPDFPageObj_GetType(&requests.FPDFPageObj_GetType{PageObject: object.PageObject})
		if err != nil {
			return found, err
		}
		if kind.Type != enums.FPDF_PAGEOBJ_TEXT {
			found.objects++
		}
		if kind.Type == enums.FPDF_PAGEOBJ_IMAGE {
			found.images++
		} else if kind.Type != enums.FPDF_PAGEOBJ_FORM {
			continue
		}
		if bounds, err := e.FPDFPageObj_GetBounds(&requests.FPDFPageObj_GetBounds{PageObject: object.PageObject}); err == nil {
			found.share += float64((bounds.Right-bounds.Left)*(bounds.Top-bounds.Bottom)) / (size.Width * size.Height)
		}
	}
	return found, nil
}

// spans returns a page's text in the order in which it is drawn, which is nearly always that of reading.
func (e *pdfEngine) spans(page requests.Page) ([]span, error) {
	loaded, err := e.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return nil, err
	}
	text := loaded.TextPage
	defer func() { _, _ = e.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: text}) }()
	count, err := e.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: text})
	if err != nil {
		return nil, err
	}
	var found spanBuilder
	for index := range count.Count {
		code, err := e.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: text, Index: index})
		if err != nil {
			return nil, err
		}
		switch character := rune(code.Unicode); {
		case character == '\r', character == '\n':
			found.end()
		case character == endOfLineHyphen:
			found.characters = append(found.characters, '-')
			found.end()
		case unicode.IsSpace(character):
			found.space()
		default:
			if err := e.addCharacter(&found, text, index, character); err != nil {
				return nil, err
			}
		}
	}
	found.end()
	return found.spans, nil
}

// spanBuilder gathers characters into spans.
type spanBuilder struct {
	spans      []span
	current    span
	characters []rune
	// matrix is that of the current span's first character.
	matrix structs.FPDF_FS_MATRIX
}

func (e *pdfEngine) addCharacter(b *spanBuilder, text references.FPDF_TEXTPAGE, index int, character rune) error {
	bounds, err := e.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: text, Index: index})
	if err != nil {
		return err
	}
	place := upright(bounds.Rect, b.matrix)
	if gap := max(place.left-b.current.right, b.current.left-place.right); gap > cellGap*b.current.size {
		b.end()
	}
	if len(b.characters) == 0 {
		size, err := e.FPDFText_GetFontSize(&requests.FPDFText_GetFontSize{TextPage: text, Index: index})
		if err != nil {
			return err
		}
		matrix, err := e.FPDFText_GetMatrix(&requests.FPDFText_GetMatrix{TextPage: text, Index: index})
		if err != nil {
			return err
		}
		b.matrix = matrix.Matrix
		place = upright(bounds.Rect, b.matrix)
		b.current = span{box: place, size: math.Abs(size.FontSize) * math.Hypot(float64(b.matrix.C), float64(b.matrix.D))}
	}
	b.current.box = b.current.union(place)
	b.characters = append(b.characters, character)
	return nil
}

func (b *spanBuilder) space() {
	if len(b.characters) > 0 && b.characters[len(b.characters)-1] != ' ' {
		b.characters = append(b.characters, ' ')
	}
}

func (b *spanBuilder) end() {
	if len(b.characters) == 0 {
		return
	}
	// PDFium gives a character beyond the basic plane in two halves.
	var units []uint16
	for _, character := range b.characters {
		if utf16.IsSurrogate(character) {
			units = append(units, uint16(character))
		} else {
			units = utf16.AppendRune(units, character)
		}
	}
	b.current.text = strings.TrimSpace(string(utf16.Decode(units)))
	b.spans, b.characters = append(b.spans, b.current), b.characters[:0]
}

// upright turns a box as a reader would turn the page, so that its text runs to the right.
func upright(r structs.FPDF_FS_RECTF, matrix structs.FPDF_FS_MATRIX) box {
	left, right, top, bottom := float64(r.Left), float64(r.Right), float64(r.Top), float64(r.Bottom)
	switch isSideways := math.Abs(float64(matrix.B)) > math.Abs(float64(matrix.A)); {
	case isSideways && matrix.B > 0:
		return box{left: bottom, right: top, top: -left, bottom: -right}
	case isSideways:
		return box{left: -top, right: -bottom, top: right, bottom: left}
	case matrix.A < 0:
		return box{left: -right, right: -left, top: -bottom, bottom: -top}
	}
	return box{left: left, right: right, top: top, bottom: bottom}
}

// remarks returns what people have added to a page, which is no part of its text.
func (e *pdfEngine) remarks(page requests.Page) (remarks []string, _ error) {
	count, err := e.FPDFPage_GetAnnotCount(&requests.FPDFPage_GetAnnotCount{Page: page})
	if err != nil {
		return nil, err
	}
	hasForm := false
	for index := range count.Count {
		kind, contents := e.annotation(page, index)
		hasForm = hasForm || kind == enums.FPDF_ANNOT_SUBTYPE_WIDGET
		if contents != "" && kind != enums.FPDF_ANNOT_SUBTYPE_LINK && kind != enums.FPDF_ANNOT_SUBTYPE_POPUP {
			remarks = append(remarks, "Comment: "+oneLine(contents))
		}
	}
	if !hasForm {
		return remarks, nil
	}
	form, err := e.GetForm(&requests.GetForm{Page: page})
	if err != nil {
		return append(remarks, "[The entries of this page's form cannot be read.]"), nil //nolint:nilerr // The page's text is still good.
	}
	for _, field := range form.Fields {
		if entry := oneLine(entryOf(field)); entry != "" {
			remarks = append(remarks, "Form field "+oneLine(cmp.Or(field.ToolTip, field.Name))+": "+entry)
		}
	}
	return remarks, nil
}

// annotation returns nothing for one that is damaged.
func (e *pdfEngine) annotation(page requests.Page, index int) (kind enums.FPDF_ANNOTATION_SUBTYPE, contents string) {
	opened, err := e.FPDFPage_GetAnnot(&requests.FPDFPage_GetAnnot{Page: page, Index: index})
	if err != nil {
		return kind, ""
	}
	annotation := opened.Annotation
	defer func() { _, _ = e.FPDFPage_CloseAnnot(&requests.FPDFPage_CloseAnnot{Annotation: annotation}) }()
	if subtype, err := e.FPDFAnnot_GetSubtype(&requests.FPDFAnnot_GetSubtype{Annotation: annotation}); err == nil {
		kind = subtype.Subtype
	}
	if value, err := e.FPDFAnnot_GetStringValue(&requests.FPDFAnnot_GetStringValue{Annotation: annotation, Key: "Contents"}); err == nil {
		contents = value.Value
	}
	return kind, contents
}

func entryOf(field responses.FormField) string {
	switch {
	case field.IsChecked != nil && !*field.IsChecked:
		return "not checked"
	case field.Value != nil:
		return *field.Value
	case field.IsChecked != nil:
		return "checked"
	}
	return strings.Join(field.Values, ", ")
}
