import{r as e}from"./rolldown-runtime-BLXQ4ufn.js";import{A as t,B as n,E as r,W as i,a,h as o,i as s,l as c,lt as l,o as u,qt as d,r as f,yn as p}from"./shared-dz4WcIlQ.js";import{C as m,Hn as h,K as g,M as _,Q as v,W as y,et as b,ln as x,mt as S,ot as C,r as w,t as T}from"./libraries-MbNmQCdm.js";import{t as E}from"./FieldTable-1qtizLEA.js";var D=e(h(),1),O=x(),k=65536;function A({old:e,onClose:t}){let{t:n}=w(`commandTypes`),r=T({initialValues:{source:e?.source??``}});return O.jsxs(f,{method:p.method.putCommandType,request:r.values,form:r,title:e?n(`put.editTitle`,{name:e.name}):n(`put.add`),confirm:n(`put.confirm`),size:`xl`,onDone:function({commandType:e,warnings:t}){let r=e?.name;m.show({message:n(`put.done`,{name:r})});for(let e of t)m.show({title:n(`put.warning`,{name:r}),message:e,color:`yellow`,autoClose:!1})},onClose:t,children:[O.jsx(y,{label:n(`put.source`),description:n(`put.hint`),rows:15,wrap:`off`,resize:`vertical`,spellCheck:!1,styles:{input:{fontFamily:`var(--mantine-font-family-monospace)`}},"data-autofocus":!0,...r.getInputProps(`source`)}),O.jsxs(S,{gap:`xs`,children:[O.jsx(g,{accept:`.proto`,onChange:async function(e){e&&e.size>k?r.setFieldError(`source`,n(`put.tooLarge`)):e&&r.setFieldValue(`source`,await e.text())},children:e=>O.jsx(v,{size:`xs`,variant:`default`,...e,children:n(`put.file`)})}),r.values.source===``&&O.jsx(v,{size:`xs`,variant:`default`,onClick:()=>r.setFieldValue(`source`,`syntax = "proto3";

import "buf/validate/validate.proto";
import "dakik/command/v1/options.proto";

// Adds fertiliser to the water.
message Dose {
  option (dakik.command.v1.command_type) = {
    name: "DOSE"
    max_lateness: {seconds: 600}
    supersedes: ["DOSE"]
    match_field: "tank"
    safe: false
  };

  // Which tank to draw from.
  uint32 tank = 1 [(buf.validate.field).uint32 = {gte: 1, lte: 4}];
  // How much to add.
  double litres = 2 [(buf.validate.field).double = {gt: 0, lte: 50}];
}
`),children:n(`put.example`)})]})]})}var{listCommandTypes:j,putCommandType:M}=p.method;function N(){let{t:e}=w([`commandTypes`,`shared`]),a=t()(M),[o,s]=D.useState(),u=[{header:e(`name`),cell:e=>O.jsx(P,{type:e})},{header:e(`fields`),cell:({fields:e})=>e.map(e=>e.name).join(`, `)},{header:e(`lateness`),cell:({maxLateness:t})=>t?n(t):e(`noLimit`)},{header:e(`supersedes`),cell:e=>e.supersedes.length>0&&O.jsx(F,{type:e})},{header:e(`shared:actions`),kind:`actions`,cell:t=>a&&!t.builtIn&&O.jsx(v,{size:`xs`,variant:`default`,onClick:()=>s({old:t}),children:e(`put.edit`)})}];return O.jsxs(O.Fragment,{children:[O.jsx(r,{title:e(`title`),description:e(`description`),children:a&&O.jsx(v,{leftSection:O.jsx(l,{size:16}),onClick:()=>s({}),children:e(`put.add`)})}),O.jsx(c,{label:e(`title`),method:j,request:{},rows:e=>e.commandTypes,rowKey:e=>e.name,columns:u,details:e=>O.jsx(I,{type:e}),empty:O.jsx(i,{icon:d,title:e(`empty`)})}),o&&O.jsx(A,{old:o.old,onClose:()=>s(void 0)})]})}function P({type:e}){let{t}=w(`commandTypes`);return O.jsxs(O.Fragment,{children:[O.jsxs(S,{gap:6,children:[O.jsx(C,{fw:600,children:e.name}),e.builtIn&&O.jsx(b,{color:`gray`,children:t(`builtIn`)}),e.safe&&O.jsx(b,{title:t(`safeHint`),children:t(`safe`)})]}),O.jsx(C,{size:`xs`,c:`dimmed`,children:e.description})]})}function F({type:e}){let{t}=w(`commandTypes`);return O.jsxs(O.Fragment,{children:[e.supersedes.join(`, `),O.jsx(C,{size:`xs`,c:`dimmed`,children:e.matchField&&t(`matching`,{field:e.matchField})})]})}function I({type:e}){let{t}=w(`commandTypes`);return O.jsxs(_,{gap:`sm`,children:[e.fields.length>0?O.jsx(E,{fields:e.fields}):O.jsx(C,{c:`dimmed`,children:t(`noFields`)}),!e.builtIn&&O.jsxs(O.Fragment,{children:[O.jsx(o,{children:e.source}),O.jsx(a,{children:O.jsx(s,{label:t(`updated`),children:O.jsx(u,{value:e.updatedAt})})})]})]})}export{N as CommandTypesPage};