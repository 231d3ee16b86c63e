package render

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/list"
)

// allowedLink captures the host of a web address.
var allowedLink = regexp.MustCompile(`^(?i:https?://([^/?#\\]+)|mailto:.)`)

// destination returns where a link leads, with the marks of a text.
func (d *document) destination(link ast.Node) string {
	auto, isAuto := link.(*ast.AutoLink)

	switch {
	case !isAuto:
		return unescape(link.(*ast.Link).Destination)
	case auto.AutoLinkType == ast.AutoLinkEmail:
		return "mailto:" + string(auto.URL(d.source))
	default:
		return string(auto.URL(d.source))
	}
}

func checkLink(destination string) error {
	switch match := allowedLink.FindStringSubmatch(destination); {
	case match == nil:
		return templateError("the link to %s must start with https:// or http://, or with mailto: for an address", quote(destination)).
			Because(apiv1.ErrorCause_ERROR_CAUSE_LINK_SCHEME, "link", quote(destination))
	case strings.ContainsFunc(match[1], isMark):
		return templateError("the link to %s lets a person's field choose the site; put the field after a /", quote(destination)).
			Because(apiv1.ErrorCause_ERROR_CAUSE_PLACEHOLDER_IN_HOST, "link", quote(destination))
	default:
		return nil
	}
}

// asURL percent-encodes a destination, and gives it the marks of a URL.
func asURL(destination string) string {
	var url strings.Builder

	start := 0

	for at, char := range destination {
		if isMark(char) {
			url.Write(util.URLEscape([]byte(destination[start:at]), false))
			url.WriteRune(char - firstMark + firstURLMark)

			start = at + len(string(char))
		}
	}

	url.Write(util.URLEscape([]byte(destination[start:]), false))

	return url.String()
}

// image returns the upload that a node shows, and at how many pixels' width.
func (d *document) image(node *ast.Image) (Image, int, error) {
	name := unescape(node.Destination)

	at := slices.IndexFunc(d.uploaded, func(image Image) bool { return image.Name == name })

	switch {
	case at >= 0:
	case strings.ContainsAny(name, ":/"):
		return Image{}, 0, templateError("the image %s would not be inside the mail; upload it, and show it by its name, as in ![Our logo](logo)",
			quote(name)).
			Because(apiv1.ErrorCause_ERROR_CAUSE_REMOTE_IMAGE, "name", quote(name))
	case len(d.uploaded) == 0:
		return Image{}, 0, templateError("no image is named %s; upload it first", quote(name)).
			Because(apiv1.ErrorCause_ERROR_CAUSE_UNKNOWN_IMAGE, "name", quote(name))
	default:
		return Image{}, 0, templateError("no image is named %s; upload it first, or use one of these: %s",
			quote(name), strings.Join(list.Map(d.uploaded, func(image Image) string { return image.Name }), ", ")).
			Because(apiv1.ErrorCause_ERROR_CAUSE_UNKNOWN_IMAGE, "name", quote(name))
	}

	image := d.uploaded[at]

	wanted, isWidth := strings.CutPrefix(string(node.Title), "width=")
	if !isWidth {
		return image, min(int(image.Width), contentWidth), nil
	}

	width, err := strconv.Atoi(strings.TrimSuffix(wanted, "px"))
	if err != nil || width < 1 || width > contentWidth {
		return Image{}, 0, templateError(`the image %s has %s; give a width of 1 to %d pixels, as in "width=160"`,
			quote(name), quote(string(node.Title)), contentWidth).
			Because(apiv1.ErrorCause_ERROR_CAUSE_IMAGE_WIDTH, "name", quote(name), "limit", contentWidth)
	}

	return image, width, nil
}
