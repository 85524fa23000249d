// The client-go peer: a dynamic informer on Pods that keeps Kyverno's hash of each, and reports on its first sync.
//
//	client-go KUBECONFIG whole|lean
//
// With "lean", a transform leaves only the identity and the hash in the informer's cache.
package main

import (
	"context"
	"crypto/md5"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	kuberuntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

type hashed struct {
	metav1.ObjectMeta
	hash string
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Only the two maps that lose a key are copied.
func hashOf(pod *unstructured.Unstructured) *hashed {
	body := maps.Clone(pod.Object)
	delete(body, "metadata")
	delete(body, "status")
	delete(body, "scale")
	if spec, isMap := body["spec"].(map[string]any); isMap {
		spec = maps.Clone(spec)
		delete(spec, "nodeName")
		body["spec"] = spec
	}
	text := must(json.Marshal([]any{pod.GetLabels(), pod.GetAnnotations(), body}))
	identity := metav1.ObjectMeta{Namespace: pod.GetNamespace(), Name: pod.GetName(), UID: pod.GetUID()}
	return &hashed{identity, fmt.Sprintf("%x", md5.Sum(text))}
}

// What dynamicinformer builds. That package is not imported because it brings in every typed client.
func podInformer(kubeconfig string) cache.SharedIndexInformer {
	config := must(clientcmd.BuildConfigFromFlags("", kubeconfig))
	config.QPS = -1
	pods := must(dynamic.NewForConfig(config)).Resource(schema.GroupVersionResource{Version: "v1", Resource: "pods"})
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (kuberuntime.Object, error) {
			return pods.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return pods.Watch(ctx, options)
		},
	}
	indexers := cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}
	return cache.NewSharedIndexInformer(source, &unstructured.Unstructured{}, 0, indexers)
}

func usage() (cpuSeconds float64, peakMiB float64) {
	var used syscall.Rusage
	must(0, syscall.Getrusage(syscall.RUSAGE_SELF, &used))
	cpuSeconds = float64(used.Utime.Nano()+used.Stime.Nano()) / 1e9
	if runtime.GOOS != "linux" {
		return cpuSeconds, float64(used.Maxrss) / (1 << 20)
	}
	// On Linux a child inherits its parent's Maxrss.
	kiB := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(must(os.ReadFile("/proc/self/status")))[1]
	return cpuSeconds, must(strconv.ParseFloat(string(kiB), 64)) / 1024
}

func main() {
	informer := podInformer(os.Args[1])
	reduce := func(object any) (any, error) {
		if pod, isWhole := object.(*unstructured.Unstructured); isWhole {
			return hashOf(pod), nil
		}
		return object, nil
	}
	if os.Args[2] == "lean" {
		must(0, informer.SetTransform(reduce))
	}
	var lines []string
	handler := must(informer.AddEventHandler(cache.ResourceEventHandlerFuncs{AddFunc: func(object any) {
		pod := must(reduce(object)).(*hashed)
		lines = append(lines, string(pod.UID)+" "+pod.hash)
	}}))

	cpuBefore, _ := usage()
	start := time.Now()
	go informer.RunWithContext(context.Background())
	for !handler.HasSynced() {
		time.Sleep(2 * time.Millisecond)
	}
	wallSeconds := time.Since(start).Seconds()
	cpuAfter, peakMiB := usage()

	slices.Sort(lines)
	must(0, json.NewEncoder(os.Stdout).Encode(map[string]any{
		"wallSeconds": wallSeconds,
		"cpuSeconds":  cpuAfter - cpuBefore,
		"peakMiB":     peakMiB,
		"fingerprint": fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(lines, "\n")))),
	}))
}
