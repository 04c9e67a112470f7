package llm

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// What refusals teach of tools and images.
const (
	simpleSchemas topic = "simple_schemas"
	noImages      topic = "no_images"
	// imageLimit's value is the most images that a request may hold.
	imageLimit topic = "image_limit"
	// someImagesRefused says that there are lessons on single images, which are costly to look for.
	someImagesRefused topic = "some_images_refused"
)

// The values of a toolTopic.
const (
	toolSimplified = 1
	toolLeftOut    = 2
)

const (
	noImagesNotice = "This model does not take images, so it was sent only the text. Switch the model to have them seen."
	oneImageNotice = "The provider refused one of the images, so the model was not sent it."
)

func imageLimitNotice(limit int64) string {
	return fmt.Sprintf("The provider limits the images in a request to %d, so the model was sent only the latest.", limit)
}

func toolNotice(tool Tool) string {
	return fmt.Sprintf("The provider refused the definition of the tool %s, so the model is not offered it.", tool.Name)
}

// toolTopic changes with the tool's definition, so a mended tool is offered again.
func toolTopic(tool Tool) topic {
	return topic("tool/" + digest(tool.Name+tool.Description+string(tool.InputSchema)))
}

func imageTopic(image Image) topic { return topic("image/" + digest(image.Data)) }

// toolRemedy simplifies the schema of a refused tool, and leaves the tool out if that is not enough.
func (a *attempt) toolRemedy(refusal *failure) []lesson {
	canSimplify := func(tool Tool) bool {
		return !reflect.DeepEqual(a.schemas[tool.Name], simplified(a.schemas[tool.Name]))
	}
	tool, isBlamed := a.blamedTool(refusal)
	switch {
	case isBlamed && canSimplify(tool):
		notice := fmt.Sprintf("The provider refused the schema of the tool %s, so a simpler one was sent.", tool.Name)
		return []lesson{{topic: toolTopic(tool), value: toolSimplified, lasts: forAWeek, notice: notice}}
	case isBlamed:
		return []lesson{{topic: toolTopic(tool), value: toolLeftOut, lasts: forAWeek, notice: toolNotice(tool)}}
	case refusal.mentions("schema", "grammar", "request contains an invalid argument") && slices.ContainsFunc(a.request.Tools, canSimplify):
		return learn(simpleSchemas, "The provider refused the tools' schemas, so simpler ones were sent.")
	}
	return nil
}

// blamedTool finds the tool whose definition a complaint names, by its place or its name.
func (a *attempt) blamedTool(refusal *failure) (_ Tool, found bool) {
	tools := a.request.Tools
	at := -1
	named := refusal.find("(?:function|tool) ['\"`]([\\w-]+)['\"`]")
	if named != nil && refusal.mentions("schema", "parameters", "definition") {
		at = slices.IndexFunc(tools, func(tool Tool) bool { return strings.EqualFold(tool.Name, named[1]) })
	}
	// Gemini numbers tools in one of two places, and gives 0 or nothing in the other.
	placed := refusal.find(`\btools[.\[](\d+)(?:\]\.function_?declarations\[(\d+))?|\bfunction_?declarations\[(\d+)`)
	if at < 0 && placed != nil {
		outer, _ := strconv.Atoi(placed[1]) // Too many digits give the largest int.
		inner, _ := strconv.Atoi(placed[2] + placed[3])
		at = max(outer, inner)
	}
	if at < 0 || at >= len(tools) {
		return Tool{}, false
	}
	return tools[at], true
}

// imageRemedy leaves out the images that were refused: all, the oldest, or one.
func (a *attempt) imageRemedy(refusal *failure) []lesson {
	var images []Image // The latest is first.
	for _, slot := range ImageSlots(a.request.Messages) {
		for _, image := range slices.Backward(*slot.Images) {
			images = append(images, image)
		}
	}
	if len(images) == 0 {
		return nil
	}
	limit := refusal.number(`(?:at most|up to|maximum of|more than|only) (\d+) image`, `too many images\D*(?:\d+ > )?(\d+)`)
	isAboutImages := refusal.matches(`image|(?:^|[^\w-])vision\b|multi-?modal`)
	switch {
	case limit > 0 && limit < int64(len(images)):
		return []lesson{{topic: imageLimit, value: limit, lasts: forAWeek, notice: imageLimitNotice(limit)}}
	case isAboutImages && refusal.matches(`exceed|too (?:large|big)|max(?:imum)? (?:allowed )?size`):
		return refuseImage(slices.MaxFunc(images, func(a, b Image) int { return len(a.Data) - len(b.Data) }))
	case isAboutImages && refusal.matches(`(?:could not|unable to|failed to|cannot) (?:process|decode|load|read|identify)|invalid (?:base64|image)|valid image`+
		`|unsupported image\.|image (?:format|type)|media.type|corrupt|too small|dimension`):
		return refuseImage(images[0]) // The earlier ones have passed before.
	case isAboutImages && refusal.matches(unknownWords+`|only supported|no endpoints|not an? |missing data required|at most 0|text.only|invalid (?:value|content)|does not (?:accept|have)`),
		// Only a message with images has a list for its content.
		a.api == APIChat && refusal.matches(`content\W* (?:must|should) be a (?:valid )?string|input should be a valid string|content\.type|item type in content`):
		return learn(noImages, noImagesNotice)
	}
	return nil
}

func refuseImage(image Image) []lesson {
	return append(learn(imageTopic(image), oneImageNotice), learn(someImagesRefused, "")...)
}
