package documents

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"image"
	"image/draw"
	"image/jpeg"
	"strconv"

	"github.com/klippa-app/go-pdfium/enums"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/dowser-app/dowser/backend/chat"
)

const (
	// scanPixels is the longer side of a page's image, about 150 dots an inch on A4.
	scanPixels  = 1754
	scanQuality = 75
)

func (e *pdfEngine) open(data []byte) (references.FPDF_DOCUMENT, error) {
	opened, err := e.OpenDocument(&requests.OpenDocument{File: &data})
	switch {
	case errors.Is(err, pdferrors.ErrPassword), errors.Is(err, pdferrors.ErrSecurity):
		return "", errLocked
	case err != nil:
		return "", errors.New("it is damaged: it starts as a PDF, but cannot be opened")
	}
	return opened.Document, nil
}

func pageOf(document references.FPDF_DOCUMENT, number int) requests.Page {
	return requests.Page{ByIndex: &requests.PageByIndex{Document: document, Index: number - 1}}
}

func (e *pdfEngine) read(data []byte) (Document, error) {
	document, err := e.open(data)
	if err != nil {
		return Document{}, err
	}
	count, err := e.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: document})
	if err != nil {
		return Document{}, damaged(err)
	}
	if count.PageCount > maxPages {
		return Document{}, fmt.Errorf("it has %d pages, and the limit is %d", count.PageCount, maxPages)
	}
	pages := make([]pdfPage, count.PageCount)
	isReadable := false
	for i := range pages {
		pages[i], err = e.page(pageOf(document, i+1))
		pages[i].isDamaged = err != nil
		isReadable = isReadable || err == nil
	}
	if !isReadable {
		return Document{}, errors.New("it is damaged: none of its pages can be read")
	}
	var out markdown
	bodySize := commonSize(pages)
	for i, page := range pages {
		out.paragraph(fmt.Sprintf("[Page %d of %d]", i+1, len(pages)))
		switch {
		case page.isDamaged:
			out.paragraph("[This page is damaged, and cannot be read.]")
		case page.isScan:
			out.paragraph(scanPrefix + strconv.Itoa(i+1) + scanSuffix)
		}
		layOut(page.spans, bodySize, &out)
		if page.hasImages {
			out.paragraph(picture(""))
		}
		for _, remark := range page.remarks {
			out.item(0, bullet, remark)
		}
	}
	return out.document(typePDF)
}

// draw leaves out the pages that the document does not have.
func (e *pdfEngine) draw(data []byte, numbers []int) (scans []chat.Scan, _ error) {
	document, err := e.open(data)
	if err != nil {
		return nil, err
	}
	for _, number := range numbers {
		page := pageOf(document, number)
		drawn, err := e.RenderPageInPixels(&requests.RenderPageInPixels{
			Page: page, Width: scanPixels, Height: scanPixels, RenderFlags: enums.FPDF_RENDER_FLAG_ANNOT,
		})
		if errors.Is(err, pdferrors.ErrPage) {
			continue
		} else if err != nil {
			return nil, damaged(fmt.Errorf("page %d cannot be drawn", number))
		}
		var file bytes.Buffer
		err = jpeg.Encode(&file, onWhite(drawn.Result.RenderedImage), &jpeg.Options{Quality: scanQuality})
		drawn.Cleanup()
		if err != nil {
			return nil, err
		}
		scans = append(scans, chat.Scan{Page: number, Data: base64.StdEncoding.EncodeToString(file.Bytes())})
	}
	return scans, nil
}

// onWhite keeps JPEG from turning a transparent page black.
func onWhite(page image.Image) image.Image {
	paper := image.NewRGBA(page.Bounds())
	draw.Draw(paper, paper.Rect, image.White, image.Point{}, draw.Src)
	draw.Draw(paper, paper.Rect, page, page.Bounds().Min, draw.Over)
	return paper
}
