package documents

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/base64"
	"fmt"
	"image/jpeg"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func textOf(t *testing.T, data []byte) string {
	document, err := FastReader(t).Read(t.Context(), data)
	require.NoError(t, err)
	return document.Text
}

func TestFilesOfOtherPrograms(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"report.docx", "report.pdf", "stock.xlsx", "hours.xlsx", "talk.pptx"} {
		data := Fixture(t, name)
		assert.True(t, Is(data), name)
		assert.Equal(t, strings.ReplaceAll(string(Fixture(t, name+".md")), "\r", ""), textOf(t, data), name)
	}
}

func TestTextThatMentionsPDFIsNoDocument(t *testing.T) {
	t.Parallel()
	assert.False(t, Is([]byte("const signature = \"%PDF-\"\n// %%EOF")))
	assert.True(t, Is(append([]byte("\uFEFF\r\n"), pdfOf("", "")...)))
}

func TestScannedPagesBecomeImages(t *testing.T) {
	t.Parallel()
	attachment, err := FastReader(t).Attachment(t.Context(), "scan.pdf", Fixture(t, "scan.pdf"))
	require.NoError(t, err)
	assert.Equal(t, []int{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13}, ScannedPages(attachment.Text))
	assert.Contains(t, attachment.Text, "Receipts follow.\n\n- Comment: Paid late\n- Form field Buyer: Corner shop\n")
	assert.Contains(t, attachment.Text, "Stamp 1")
	assert.NotEmpty(t, attachment.File)
	require.Len(t, attachment.Scans, ScansPerPart)
	page, err := jpeg.Decode(base64.NewDecoder(base64.StdEncoding, strings.NewReader(attachment.Scans[0].Data)))
	require.NoError(t, err)
	dark, size := 0, page.Bounds().Size()
	for x := range size.X {
		if red, _, _, _ := page.At(x, size.Y/5).RGBA(); red < 0x8000 {
			dark++
		}
	}
	assert.Equal(t, scanPixels, size.Y)
	assert.True(t, dark > 20 && dark < size.X/2, "a line through the receipt's words has %d dark pixels", dark)
}

func TestPDFLayout(t *testing.T) {
	t.Parallel()
	table := textAt(50, 500, "Fruit") + textAt(200, 500, "Crates") + textAt(50, 485, "Pears") + textAt(200, 485, "45")
	const wanted = "| Fruit | Crates |\n|---|---|\n| Pears | 45 |\n"
	assert.Contains(t, textOf(t, pdfOf("", "0 1 -1 0 600 0 cm "+table)), wanted, "a page that is turned")
	column := func(x int, word string) string {
		return repeat(30, func(line int) string { return textAt(x, 700-12*line, fmt.Sprint(word, line)) })
	}
	article := textOf(t, pdfOf("", column(50, "left")+column(320, "right"), ""))
	assert.Contains(t, article, "left29\nleft30\n\nright1\nright2\n")
	assert.Empty(t, ScannedPages(article), "a blank page")
}

func TestWordAsItsReaderSeesIt(t *testing.T) {
	t.Parallel()
	numbered := func(depth int, text string) string {
		return fmt.Sprintf(`<p><pPr><numPr><ilvl val="%d"/><numId val="1"/></numPr></pPr><r><t>%s</t></r></p>`, depth, text)
	}
	box := `<r><drawing><txbxContent>` + Paragraph("Boxed") + `</txbxContent></drawing></r>`
	text := textOf(t, WordOf(t, `<p><pPr><pStyle val="berschrift2"/></pPr><r><t>Terms</t></r></p>`+
		numbered(0, "Rent")+numbered(1, "Due")+numbered(1, "Late")+numbered(0, "Notice")+numbered(1, "Form")+
		`<p><pPr><pStyle val="Loop"/></pPr><del><r><delText>old</delText></r></del><ins><r><t>new</t></r></ins>`+
		`<r><instrText>PAGE</instrText><footnoteReference id="2"/></r>`+
		`<AlternateContent><Choice>`+box+`</Choice><Fallback>`+box+`</Fallback></AlternateContent></p>`+
		`<tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr>`+Paragraph("Wide")+`</tc><tc>`+Paragraph("a")+Paragraph("b")+`</tc></tr></tbl>`,
		[2]string{"styles", `<styles><style styleId="berschrift2"><name val="heading 2"/></style><style styleId="Loop"><basedOn val="Loop"/></style></styles>`},
		[2]string{"numbering", `<numbering><abstractNum abstractNumId="0"><lvl ilvl="0"><start val="4"/><numFmt val="upperRoman"/><lvlText val="%1."/></lvl>` +
			`<lvl ilvl="1"><numFmt val="lowerLetter"/><lvlText val="%1(%2)"/></lvl></abstractNum><num numId="1"><abstractNumId val="0"/></num></numbering>`},
		[2]string{"footnotes", `<footnotes><footnote id="2">` + Paragraph("Since May") + `</footnote></footnotes>`}))
	assert.Equal(t, "## Terms\n\nIV. Rent\n    IV(a) Due\n    IV(b) Late\nV. Notice\n    V(a) Form\n\nnew[^footnote-2]\n\nBoxed\n\n"+
		"| Wide | | a<br>b |\n|---|---|---|\n\n[^footnote-2]: Since May\n", text)
}

func TestNumberFormats(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ code, stored, want string }{
		{"General", "1234567890123", "1234567890123"},
		{"0.00E+00", "1500", "1500"},
		{`0 "days"`, "3", "3"},
		{`#,##0.00\ "€";[Red]\-#,##0.00\ "€"`, "-2.5", "-2.5 €"},
		{`_("$"* #,##0_)`, "7", "7 $"},
		{"[$-F800]dddd, mmmm dd, yyyy", "45000", "2023-03-15"},
		{"mmm", "1", "1900-01-01"},
		{"d/m/yy", "61", "1900-03-01"},
		{"d/m/yy", "-1", "-1"},
		{"mm:ss.0", "0.001", "00:01:26"},
		{"[h]:mm", "1.5", "36:00:00"},
	} {
		assert.Equal(t, test.want, parseFormat(test.code).apply(test.stored, false), test.code)
	}
}

func TestASparseSheetCostsOnlyItsCells(t *testing.T) {
	t.Parallel()
	text := textOf(t, sheetOf(t, repeat(maxColumns, func(i int) string {
		return fmt.Sprintf(`<row r="%d"><c r="%s%[1]d"><v>7</v></c></row>`, i*64, columnName(i))
	})))
	assert.True(t, strings.HasSuffix(text, "- XFD1048576: 7\n"))
	assert.Less(t, len(text), 20*maxColumns)
}

func TestADocumentReadsNoFile(t *testing.T) {
	t.Parallel()
	private := filepath.Join(t.TempDir(), "private.xml")
	require.NoError(t, os.WriteFile(private, []byte("<hdr>"+Paragraph("private words")+"</hdr>"), 0o600))
	assert.Equal(t, "Public\n", textOf(t, WordOf(t, Paragraph("Public"), [2]string{"header", "file://" + private})))
	entity := `<!DOCTYPE d [<!ENTITY x SYSTEM "file://` + private + `">]><document><body>` + Paragraph("&x;") + `</body></document>`
	_, err := FastReader(t).Read(t.Context(), officeOf(t, entity))
	assert.ErrorContains(t, err, "it is damaged")
}

// claimingSize returns a zip whose first part that is read claims to unpack to size.
func claimingSize(t *testing.T, size uint64) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	part, err := archive.CreateRaw(&zip.FileHeader{Name: "_rels/.rels", UncompressedSize64: size, CompressedSize64: 30})
	require.NoError(t, err)
	_, err = part.Write([]byte("<Relationships>" + strings.Repeat(" ", 15)))
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	return file.Bytes()
}

func TestRefusalsSayWhy(t *testing.T) {
	t.Parallel()
	report := Fixture(t, "report.docx")
	longString := [2]string{"sharedStrings", "<sst><si><t>" + strings.Repeat("a", 1<<20) + "</t></si></sst>"}
	for _, test := range []struct {
		data []byte
		want string
	}{
		{nil, "it is empty"},
		{[]byte("plain words"), "it is damaged, or is not a PDF"},
		{Fixture(t, "locked.pdf"), "it is locked with a password"},
		{[]byte(compoundSignature + strings.Join(strings.Split("EncryptedPackage", ""), "\x00") + "\x00"), "it is locked with a password"},
		{Fixture(t, "report.doc"), "from before Office 2007"},
		{Fixture(t, "report.pdf")[:2000], "it is damaged"},
		{report[:len(report)/2], "it is damaged"},
		{WordOf(t, "<p><r></p>"), "it is damaged"},
		{append([]byte(pdfSignature), make([]byte, MaxBytes)...), "it is larger than 32 MiB"},
		{pdfOf("", make([]string, maxPages+1)...), "it has 3001 pages"},
		{claimingSize(t, 1<<40), "it unpacks to more than 256 MiB"},
		{claimingSize(t, 5), "it is damaged"},
		{WordOf(t, strings.Repeat("<sdt>", 10_000)), "nested more than 256 deep"},
		{sheetOf(t, strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 1000), longString), "it holds more than 16 MiB of text"},
	} {
		_, err := FastReader(t).Read(t.Context(), test.data)
		assert.ErrorContains(t, err, test.want)
	}
}

func TestAnEndlessPDFIsGivenUp(t *testing.T) {
	t.Parallel()
	// Each form draws the next ten times.
	endless := pdfOf(repeat(15, func(i int) string { return strings.Repeat(fmt.Sprintf("/F%d Do ", i), 10) + "\n" }), "/F0 Do")
	reader := FastReader(t)
	reader.maxTime = 50 * time.Millisecond
	_, err := reader.Read(t.Context(), endless)
	require.ErrorContains(t, err, "seconds to read")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = FastReader(t).Read(ctx, endless)
	require.ErrorIs(t, err, context.DeadlineExceeded)
}
