package documents

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// scratch holds the child and PDFium's machine code, which all the tests share.
var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "documents"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

var buildChild = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-buildvcs=false", "-o", filepath.Join(scratch, "child.exe"), "./testdata/child").CombinedOutput()
})

// compilePDFium keeps tests that start together from each compiling it.
var compilePDFium = sync.OnceValue(func() error {
	_, err := builtReader().Read(context.Background(), pdfOf("", ""))
	return err
})

func builtReader() *Reader {
	reader := NewReader(filepath.Join(scratch, "cache"))
	reader.program = filepath.Join(scratch, "child.exe")
	return reader
}

// FastReader returns a reader whose child runs without the race detector.
func FastReader(t testing.TB) *Reader {
	output, err := buildChild()
	require.NoError(t, err, "%s", output)
	require.NoError(t, compilePDFium())
	return builtReader()
}

func Fixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return data
}

// pdfOf returns a PDF with a page for each content stream. Its pages can draw the given forms, F0 and so on.
func pdfOf(forms string, pages ...string) []byte {
	stream := func(entries, content string) string {
		return fmt.Sprintf("<<%s/Length %d>>stream\n%s\nendstream", entries, len(content), content)
	}
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", ""}
	var names, kids strings.Builder
	for i, content := range strings.Split(forms, "\n") {
		objects = append(objects, stream("/Subtype/Form/BBox[0 0 600 800]/Resources 3 0 R", content))
		fmt.Fprintf(&names, "/F%d %d 0 R", i, len(objects))
	}
	for _, content := range pages {
		objects = append(objects, stream("", content))
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources 3 0 R/Contents %d 0 R>>", len(objects)))
		fmt.Fprintf(&kids, "%d 0 R ", len(objects))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Count %d/Kids[%s]>>", len(pages), &kids)
	objects[2] = fmt.Sprintf("<</Font<</H<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>/XObject<<%s>>>>", &names)
	file, index := []byte("%PDF-1.4\n"), []byte("0000000000 65535 f \n")
	for i, object := range objects {
		index = fmt.Appendf(index, "%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	size := len(objects) + 1
	return fmt.Appendf(file, "xref\n0 %d\n%strailer<</Size %d/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF", size, index, size, len(file))
}

func textAt(x, y int, text string) string {
	return fmt.Sprintf("BT/H 10 Tf %d %d Td(%s)Tj ET ", x, y, text)
}

// officeOf returns an Office file with a main part, and others given as a kind and its content. Those have the ids p0, p1 and so on.
func officeOf(t testing.TB, main string, others ...[2]string) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	add := func(name, content string) {
		part, err := archive.Create(name)
		require.NoError(t, err)
		_, err = part.Write([]byte(content))
		require.NoError(t, err)
	}
	add("[Content_Types].xml", "<Types/>")
	add("_rels/.rels", `<Relationships><Relationship Id="m" Type="x/officeDocument" Target="/Main.xml"/></Relationships>`)
	add("main.xml", main)
	var related strings.Builder
	for i, other := range others {
		if strings.HasPrefix(other[1], "file:") {
			fmt.Fprintf(&related, `<Relationship Id="p%d" Type="x/%s" Target="%s" TargetMode="External"/>`, i, other[0], other[1])
			continue
		}
		fmt.Fprintf(&related, `<Relationship Id="p%d" Type="x/%s" Target="%[1]d.xml"/>`, i, other[0])
		add(fmt.Sprint(i, ".xml"), other[1])
	}
	add("_rels/main.xml.rels", "<Relationships>"+related.String()+"</Relationships>")
	require.NoError(t, archive.Close())
	return file.Bytes()
}

// WordOf returns a Word file with this XML as its body.
func WordOf(t testing.TB, body string, others ...[2]string) []byte {
	return officeOf(t, "<w:document><w:body>"+body+"</w:body></w:document>", others...)
}

func Paragraph(text string) string { return "<w:p><w:r><w:t>" + text + "</w:t></w:r></w:p>" }

func sheetOf(t testing.TB, rows string, others ...[2]string) []byte {
	sheet := [2]string{"worksheet", "<worksheet><sheetData>" + rows + "</sheetData></worksheet>"}
	return officeOf(t, `<workbook><sheets><sheet name="S" r:id="p0"/></sheets></workbook>`, append([][2]string{sheet}, others...)...)
}

// repeat joins what each number from 1 to count gives.
func repeat(count int, each func(number int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(each(i + 1))
	}
	return text.String()
}
