// The client-go peer: an informer on Pods that keeps Kyverno's hash of each, and reports on its first sync.
//
//	client-go KUBECONFIG whole|best
//
// "whole" is how Kyverno does it. "best" is typed, reads protobuf, streams the list if the server can, and has a
// transform that leaves only the identity and the hash in the informer's cache.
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

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	kuberuntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

type hashed struct {
	metav1.ObjectMeta
	hash string
}

var indexers = cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// Only the two maps that lose a key are copied.
func hashOf(pod metav1.Object, content map[string]any) *hashed {
	body := maps.Clone(content)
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
func dynamicInformer(config *rest.Config) cache.SharedIndexInformer {
	pods := must(dynamic.NewForConfig(config)).Resource(schema.GroupVersionResource{Version: "v1", Resource: "pods"})
	source := &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (kuberuntime.Object, error) {
			return pods.List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return pods.Watch(ctx, options)
		},
	}
	return cache.NewSharedIndexInformer(source, &unstructured.Unstructured{}, 0, indexers)
}

func typedInformer(config *rest.Config) cache.SharedIndexInformer {
	must(0, os.Setenv("KUBE_FEATURE_WatchListClient", "true"))
	scheme := kuberuntime.NewScheme()
	must(0, corev1.AddToScheme(scheme))
	config.APIPath, config.GroupVersion = "/api", &corev1.SchemeGroupVersion
	config.ContentType = kuberuntime.ContentTypeProtobuf
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	source := cache.NewListWatchFromClient(must(rest.RESTClientFor(config)), "pods", "", fields.Everything())
	return cache.NewSharedIndexInformer(source, &corev1.Pod{}, 0, indexers)
}

func reduce(object any) (any, error) {
	switch pod := object.(type) {
	case *unstructured.Unstructured:
		return hashOf(pod, pod.Object), nil
	case *corev1.Pod:
		// The hash is of JSON with sorted keys, which only a map gives.
		spec := must(kuberuntime.DefaultUnstructuredConverter.ToUnstructured(&pod.Spec))
		return hashOf(pod, map[string]any{"apiVersion": "v1", "kind": "Pod", "spec": spec}), nil
	}
	return object, nil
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
	config := must(clientcmd.BuildConfigFromFlags("", os.Args[1]))
	config.QPS = -1
	var informer cache.SharedIndexInformer
	if os.Args[2] == "best" {
		informer = typedInformer(config)
		must(0, informer.SetTransform(reduce))
	} else {
		informer = dynamicInformer(config)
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
