package etag

import (
	"fmt"
	"math"
	"strconv"
)

// awsThreshold is the size from which boto3 and the AWS CLI use parts by default, whatever their part size.
const awsThreshold = 8 * mib

// An Uploader is the way in which a program sends files to S3.
type Uploader struct {
	PartSize  int64
	Threshold int64 // the size from which it uses parts
}

// PartSizes is the choice of sizes for [Reader.Submit], after which ETag works.
func (u Uploader) PartSizes(fileSize int64) []int64 {
	const onePart = math.MaxInt64
	switch {
	case u.Threshold <= u.PartSize:
	case fileSize <= largestFakeSize: // or unknown
		return []int64{u.PartSize, onePart}
	case fileSize < u.Threshold:
		return []int64{onePart}
	}
	return []int64{u.PartSize}
}

// ETag returns the ETag that f gets.
func (u Uploader) ETag(f *File) ETag {
	if f.Length < u.Threshold {
		return f.bySize[len(f.bySize)-1].Whole()
	}
	return f.bySize[0].Multipart()
}

// Dissent says which uploaders would get another ETag than u, whose
// threshold is its part size. It returns "" if they all agree.
func (u Uploader) Dissent(f *File) string {
	const aws = "boto3 and the AWS CLI, with their threshold of 8MiB, "
	switch upload := &f.bySize[0]; {
	case u.PartSize < smallestPart: // which none of them would use
	case awsThreshold <= f.Length && f.Length < u.PartSize:
		return aws + "get " + upload.Multipart().String()
	case f.Length == u.PartSize:
		return "s3cmd, minio-go and the AWS SDK for Go send one part whole, and get " + upload.Whole().String()
	case u.PartSize < f.Length && f.Length < awsThreshold:
		return aws + "send it whole, and get its plain MD5"
	}
	return ""
}

func (e ETag) String() string {
	text := fmt.Sprintf("%x", e.Sum)
	if e.Parts > 0 {
		text += "-" + strconv.FormatInt(e.Parts, 10)
	}
	return text
}
